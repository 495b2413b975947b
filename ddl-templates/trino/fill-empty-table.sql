{{! Stands in for merge.sql while the table is empty, and in a direct load. NOT EXISTS makes it as harmless to repeat. }}
INSERT INTO {{table}} ({{id}}, {{#columns}}{{name}}, {{/columns}}{{syncedAt}})
SELECT w.{{id}}, {{#columns}}w.{{name}}, {{/columns}}{{now}}
FROM (SELECT * FROM ({{changes}}) WHERE {{fence}}) w
WHERE {{whenInserted}} AND NOT EXISTS (SELECT 1 FROM {{table}} t WHERE t.{{id}} = w.{{id}})
