CREATE OR ALTER VIEW {{view}} AS
SELECT
{{#columns}}
  {{expression}} AS {{name}}{{^-last}},{{/-last}}
{{/columns}}
FROM {{table}} p1
{{#parts}}
LEFT JOIN {{table}} {{alias}} ON {{alias}}.{{id}} = p1.{{id}}
{{/parts}}
