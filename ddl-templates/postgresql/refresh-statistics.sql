{{! ANALYZE leaves the statistics of an empty table as they are, so that gets an empty row for the length of the transaction. }}
{{#key}}
INSERT INTO {{table}} ({{key}}) SELECT {{emptyKey}}
WHERE NOT EXISTS (SELECT 1 FROM {{table}})
  AND EXISTS (SELECT 1 FROM pg_stats WHERE schemaname = {{schemaName}} AND tablename = {{tableName}})
{{/key}};
ANALYZE {{table}}{{#columns}} ({{columns}}){{/columns}};
{{#key}}DELETE FROM {{table}} WHERE ({{key}}) = ({{emptyKey}}){{/key}}
