SELECT 1 FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_index i ON i.indexrelid = c.oid
LEFT JOIN pg_class t ON t.oid = i.indrelid
WHERE n.nspname = {{schemaName}} AND c.relname = {{indexName}} AND t.relname IS DISTINCT FROM {{tableName}}
