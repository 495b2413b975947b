{{! Trino has a type's precision and scale only in its name. }}
SELECT column_name, data_type, NULL,
       CAST(regexp_extract(data_type, '^decimal\((\d+),\s*(\d+)\)$', 1) AS INTEGER),
       CAST(regexp_extract(data_type, '^decimal\((\d+),\s*(\d+)\)$', 2) AS INTEGER),
       NULL, is_nullable, NULL, table_name
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
ORDER BY ordinal_position
