SELECT table_type FROM information_schema.tables
WHERE table_schema = {{schemaName}} AND table_name = {{tableName}}
