{{! The eighth column may give the full declaration of a text key, for work tables to match. }}
SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale,
       datetime_precision, is_nullable, NULL,
       table_name
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
ORDER BY ordinal_position
