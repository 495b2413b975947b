{{! duckdb_tables() goes through the whole catalog. DESCRIBE does not, and fails if the table is missing. }}
SELECT CASE WHEN EXISTS (
         SELECT 1 FROM duckdb_views()
         WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
           AND lower(view_name) = lower({{tableName}}))
       THEN 'VIEW' ELSE 'BASE TABLE' END
FROM (DESCRIBE {{table}}) LIMIT 1
