SELECT 'BASE TABLE', table_name FROM duckdb_tables()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
UNION ALL
SELECT 'VIEW', view_name FROM duckdb_views()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
