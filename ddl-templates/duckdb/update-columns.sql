UPDATE {{table}} t SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
FROM {{work}} w
WHERE t.{{id}} = w.{{id}} AND (
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}} IS DISTINCT FROM w.{{name}}
{{/columns}}
)
