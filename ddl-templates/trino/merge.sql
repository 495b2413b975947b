{{! All of a commit's deletes and upserts. The clauses' conditions exclude each other. }}
MERGE INTO {{table}} t
USING (SELECT * FROM ({{changes}}) WHERE {{fence}}) w
ON t.{{id}} = w.{{id}}
{{#remove}}
WHEN MATCHED AND {{remove}} THEN DELETE
{{/remove}}
{{#flag}}
WHEN MATCHED AND {{flag}} THEN UPDATE SET
  {{deletedAt}} = {{goneAt}}, {{syncedAt}} = {{now}}{{#isDeleted}}, {{isDeleted}} = TRUE{{/isDeleted}}
{{/flag}}
{{#updateColumns}}
WHEN MATCHED AND {{updateColumns}} THEN UPDATE SET
{{#updatedColumns}}
  {{name}} = w.{{name}},
{{/updatedColumns}}
  {{syncedAt}} = {{now}}
{{/updateColumns}}
{{#update}}
WHEN MATCHED AND {{update}} THEN UPDATE SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
{{/update}}
{{#insert}}
WHEN NOT MATCHED AND {{insert}} THEN
  INSERT ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
  VALUES (w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}})
{{/insert}}
