MERGE INTO {{table}} t
USING (SELECT * FROM {{work}}{{#skipDeleted}} WHERE {{deletedAt}} IS NULL{{/skipDeleted}}) w
ON t.{{id}} = w.{{id}}
WHEN MATCHED AND (
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}} IS DISTINCT FROM w.{{name}}
{{/columns}}
) THEN UPDATE SET
{{#few}}
  {{! Setting the key makes DuckDB append the new version. In place, it would rewrite 122,880 rows around each. }}
  {{id}} = w.{{id}},
{{/few}}
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
WHEN NOT MATCHED THEN
  INSERT ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
  VALUES (w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}})
