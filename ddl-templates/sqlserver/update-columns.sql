{{! merge.sql explains the comparison. }}
UPDATE t SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
FROM {{table}} t
JOIN {{work}} w ON w.{{id}} = t.{{id}}
WHERE (
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}}{{#text}} COLLATE Latin1_General_100_BIN2{{/text}} <> w.{{name}}
{{#text}}
  OR LEN(CAST(t.{{name}} AS NVARCHAR(MAX)) + N'.') <> LEN(CAST(w.{{name}} AS NVARCHAR(MAX)) + N'.')
{{/text}}
  OR (t.{{name}} IS NULL AND w.{{name}} IS NOT NULL) OR (t.{{name}} IS NOT NULL AND w.{{name}} IS NULL)
{{/columns}}
)
