MERGE INTO {{table}} t
USING {{work}} w
ON t.{{id}} = w.{{id}}
WHEN MATCHED AND ROW({{#columns}}{{^-first}}, {{/-first}}t.{{name}}{{/columns}})
  IS DISTINCT FROM ROW({{#columns}}{{^-first}}, {{/-first}}w.{{name}}{{/columns}})
THEN UPDATE SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
