SELECT 1 FROM duckdb_schemas()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
