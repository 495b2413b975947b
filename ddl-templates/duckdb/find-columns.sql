SELECT column_name, data_type, NULL, numeric_precision, numeric_scale, NULL,
       CASE WHEN is_nullable THEN 'YES' ELSE 'NO' END, NULL
FROM duckdb_columns()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
  AND lower(table_name) = lower({{tableName}})
ORDER BY column_index
