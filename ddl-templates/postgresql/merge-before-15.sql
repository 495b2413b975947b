INSERT INTO {{table}} AS t ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
SELECT {{id}}, {{#columns}}{{name}}, {{/columns}}{{now}}
FROM {{work}}{{#skipDeleted}} WHERE {{deletedAt}} IS NULL{{/skipDeleted}}
ON CONFLICT ({{id}}) DO UPDATE SET
{{#columns}}
  {{name}} = excluded.{{name}},
{{/columns}}
  {{syncedAt}} = excluded.{{syncedAt}}
WHERE
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}} IS DISTINCT FROM excluded.{{name}}
{{/columns}}
