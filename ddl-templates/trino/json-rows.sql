SELECT
{{#columns}}
  CAST(r[{{-index}}] AS {{type}}) AS {{name}}{{^-last}},{{/-last}}
{{/columns}}
FROM UNNEST(CAST(json_parse({{json}}) AS array(array(varchar)))) u(r)
