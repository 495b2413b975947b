SELECT 1 FROM information_schema.indexes
WHERE index_schema = {{schemaName}} AND index_name = {{indexName}} AND table_name <> {{tableName}}
