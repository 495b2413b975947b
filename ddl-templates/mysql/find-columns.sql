SELECT column_name,
       CASE WHEN column_type = 'tinyint(1)' THEN 'boolean'
            WHEN column_type = 'varchar(18)' AND character_set_name = 'ascii' THEN 'id'
            -- These cannot hold every value: other character sets, no sign, no year before 1970.
            WHEN character_set_name <> 'utf8mb4' OR column_type LIKE '%unsigned%' THEN 'other'
            WHEN data_type = 'timestamp' THEN 'short timestamp'
            ELSE data_type END,
       CASE WHEN data_type IN ('mediumtext', 'longtext') THEN NULL
            WHEN data_type LIKE '%text' THEN character_octet_length DIV 4
            ELSE character_maximum_length END,
       numeric_precision, numeric_scale, datetime_precision, is_nullable,
       CONCAT_WS('', column_type, CONCAT(' CHARACTER SET ', character_set_name, ' COLLATE ', collation_name)),
       table_name
FROM information_schema.columns
WHERE table_schema = {{schemaName}} AND table_name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
ORDER BY ordinal_position
