{{! Standard SQL has no UPDATE with a join. }}
UPDATE {{table}} SET
{{#columns}}
  {{name}} = (SELECT w.{{name}} FROM {{work}} w WHERE w.{{id}} = {{table}}.{{id}}),
{{/columns}}
  {{syncedAt}} = {{now}}
WHERE EXISTS (SELECT 1 FROM {{work}} w WHERE w.{{id}} = {{table}}.{{id}} AND (
{{#columns}}
  {{^-first}}OR {{/-first}}{{table}}.{{name}} IS DISTINCT FROM w.{{name}}
{{/columns}}
))
