UPDATE {{work}} w
STRAIGHT_JOIN {{table}} t ON t.{{id}} = w.{{id}}
SET
{{#columns}}
  t.{{name}} = w.{{name}},
{{/columns}}
  t.{{syncedAt}} = {{now}}
WHERE
{{#columns}}
  {{^-first}}OR {{/-first}}NOT ({{#text}}CAST(t.{{name}} AS BINARY) <=> CAST(w.{{name}} AS BINARY){{/text}}{{^text}}t.{{name}} <=> w.{{name}}{{/text}})
{{/columns}}
