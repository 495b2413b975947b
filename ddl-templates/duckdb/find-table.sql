SELECT 'BASE TABLE' FROM duckdb_tables()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
  AND lower(table_name) = lower({{tableName}})
UNION ALL
SELECT 'VIEW' FROM duckdb_views()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
  AND lower(view_name) = lower({{tableName}})
