MERGE INTO {{table}} t
USING (SELECT * FROM {{work}}{{#skipDeleted}} WHERE {{deletedAt}} IS NULL{{/skipDeleted}}) w
ON t.{{id}} = w.{{id}}
WHEN MATCHED AND ({{#columns}}t.{{name}} IS DISTINCT FROM w.{{name}}{{^-last}} OR {{/-last}}{{/columns}})
  THEN UPDATE SET {{#columns}}{{name}} = w.{{name}}, {{/columns}}{{syncedAt}} = {{now}}
WHEN NOT MATCHED
  THEN INSERT ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
  VALUES (w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}})
