{{! Text is compared as bytes: the default collation finds Acme equal to ACME. }}
INSERT INTO {{table}} ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
SELECT w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}}
FROM {{work}} w
LEFT JOIN {{table}} t ON t.{{id}} = w.{{id}}
WHERE {{#skipDeleted}}w.{{deletedAt}} IS NULL AND {{/skipDeleted}}(t.{{id}} IS NULL
{{#columns}}
  OR NOT ({{#text}}CAST(t.{{name}} AS BINARY) <=> CAST(w.{{name}} AS BINARY){{/text}}{{^text}}t.{{name}} <=> w.{{name}}{{/text}})
{{/columns}}
)
ON DUPLICATE KEY UPDATE
  {{! A clash on a unique index of yours must fail, and not overwrite the other row. }}
  {{table}}.{{id}} = IF({{table}}.{{id}} = w.{{id}}, w.{{id}}, NULL),
{{#columns}}
  {{table}}.{{name}} = w.{{name}},
{{/columns}}
  {{table}}.{{syncedAt}} = {{now}}
