SELECT format('DROP INDEX "{}"."{}"."{}"', replace(database_name, '"', '""'),
              replace(schema_name, '"', '""'), replace(index_name, '"', '""')),
       sql
FROM duckdb_indexes()
WHERE database_name = current_database() AND lower(schema_name) = lower({{schemaName}})
  AND lower(table_name) = lower({{tableName}})
