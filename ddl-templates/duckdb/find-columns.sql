{{! duckdb_columns() goes through the whole catalog. DESCRIBE does not, and fails if the table is missing. }}
SELECT column_name, column_type, NULL,
       TRY_CAST(regexp_extract(column_type, '^DECIMAL\((\d+),(\d+)\)$', 1) AS INTEGER),
       TRY_CAST(regexp_extract(column_type, '^DECIMAL\((\d+),(\d+)\)$', 2) AS INTEGER),
       NULL, "null", NULL, table_name
FROM (
{{#tables}}
  {{^-first}}UNION ALL {{/-first}}SELECT *, {{tableName}} AS table_name, row_number() OVER () AS place FROM (DESCRIBE {{table}})
{{/tables}}
)
ORDER BY place
