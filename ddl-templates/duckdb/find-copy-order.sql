{{! If the database has any foreign key: the schema and name of every table, each after those that it refers to. }}
SELECT schema_name, table_name FROM duckdb_tables()
WHERE database_name = current_database()
  AND EXISTS (SELECT 1 FROM duckdb_constraints() WHERE database_name = current_database() AND constraint_type = 'FOREIGN KEY')
ORDER BY table_oid
