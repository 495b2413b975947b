MERGE INTO {{table}} t
USING {{work}} w
ON t.{{id}} = w.{{id}}
WHEN MATCHED AND (
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}} IS DISTINCT FROM w.{{name}}
{{/columns}}
) THEN UPDATE SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
