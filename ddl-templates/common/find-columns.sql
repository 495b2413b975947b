{{! The last column may give the full declaration of a text key, for work tables to match. }}
SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale,
       datetime_precision, is_nullable, NULL
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name = {{tableName}}
ORDER BY ordinal_position
