{{! Not MERGE, which has known bugs on SQL Server, as with filtered indexes, indexed views and foreign keys. }}
{{! Both statements run in one transaction, and only the holder of the table's lock writes to it. }}
{{! The binary collation notices letter case, and the lengths notice trailing blanks, which every collation ignores. }}
UPDATE t SET
{{#columns}}
  {{name}} = w.{{name}},
{{/columns}}
  {{syncedAt}} = {{now}}
FROM {{table}} t
JOIN {{work}} w ON w.{{id}} = t.{{id}}
WHERE {{#skipDeleted}}w.{{deletedAt}} IS NULL AND {{/skipDeleted}}(
{{#columns}}
  {{^-first}}OR {{/-first}}t.{{name}}{{#text}} COLLATE Latin1_General_100_BIN2{{/text}} <> w.{{name}}
{{#text}}
  OR LEN(CAST(t.{{name}} AS NVARCHAR(MAX)) + N'.') <> LEN(CAST(w.{{name}} AS NVARCHAR(MAX)) + N'.')
{{/text}}
  OR (t.{{name}} IS NULL AND w.{{name}} IS NOT NULL) OR (t.{{name}} IS NOT NULL AND w.{{name}} IS NULL)
{{/columns}}
);
INSERT INTO {{table}} ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
SELECT w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}}
FROM {{work}} w
WHERE {{#skipDeleted}}w.{{deletedAt}} IS NULL AND {{/skipDeleted}}NOT EXISTS (SELECT 1 FROM {{table}} t WHERE t.{{id}} = w.{{id}})
