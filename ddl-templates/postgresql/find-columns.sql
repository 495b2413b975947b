{{! Two columns with different collations cannot be joined, so work tables take that of another tool's key. }}
SELECT column_name, data_type, character_maximum_length, numeric_precision, numeric_scale,
       datetime_precision, is_nullable,
       CASE WHEN collation_name <> 'C' THEN format('text COLLATE %I.%I', collation_schema, collation_name) END,
       table_name
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
ORDER BY ordinal_position
