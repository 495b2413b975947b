{{! All of a commit's deletes and upserts. The clauses' conditions exclude each other. }}
MERGE INTO {{table}} t
USING (SELECT * FROM ({{changes}}) WHERE {{fence}}) w
ON t.{{id}} = w.{{id}}
{{#whenRemoved}}
WHEN MATCHED AND {{whenRemoved}} THEN DELETE
{{/whenRemoved}}
{{#whenFlagged}}
WHEN MATCHED AND {{whenFlagged}} THEN UPDATE SET
  {{deletedAt}} = {{goneAt}}, {{syncedAt}} = {{now}}{{#isDeleted}}, {{isDeleted}} = TRUE{{/isDeleted}}
{{/whenFlagged}}
{{#whenColumnsUpdated}}
WHEN MATCHED AND {{whenColumnsUpdated}} THEN UPDATE SET
{{#updatedColumns}}
  {{name}} = w.{{name}},
{{/updatedColumns}}
  {{syncedAt}} = {{now}}
{{/whenColumnsUpdated}}
{{#whenUpdated}}
WHEN MATCHED AND {{whenUpdated}} THEN UPDATE SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
{{/whenUpdated}}
{{#whenInserted}}
WHEN NOT MATCHED AND {{whenInserted}} THEN
  INSERT ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
  VALUES (w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}})
{{/whenInserted}}
