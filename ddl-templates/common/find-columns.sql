{{! The eighth column may give the column's full declaration. Copies of a key repeat it, as in work tables. }}
SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale,
       datetime_precision, is_nullable, NULL,
       table_name
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
ORDER BY ordinal_position
