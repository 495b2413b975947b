{{! The eighth column is the whole declaration, which ALTER COLUMN has to repeat. }}
SELECT name, CASE WHEN type = 'nvarchar' AND length = 18 AND UPPER(collation_name) LIKE '%BIN2' THEN 'id' ELSE type END,
       length, "precision", scale, scale, CASE WHEN is_nullable = 1 THEN 'YES' ELSE 'NO' END,
       CONCAT(type,
              CASE WHEN type IN ('char', 'nchar', 'varchar', 'nvarchar', 'binary', 'varbinary')
                     THEN CASE WHEN length = -1 THEN '(max)' ELSE CONCAT('(', length, ')') END
                   WHEN type IN ('decimal', 'numeric') THEN CONCAT('(', "precision", ',', scale, ')')
                   WHEN type IN ('datetime2', 'datetimeoffset', 'time') THEN CONCAT('(', scale, ')') END,
              ' COLLATE ' + collation_name),
       table_name
FROM (
  SELECT c.name, o.name AS table_name, c.column_id, c."precision", c.scale, c.is_nullable,
         c.collation_name COLLATE DATABASE_DEFAULT AS collation_name,
         t.name COLLATE DATABASE_DEFAULT AS type,
         CASE WHEN t.name IN ('nchar', 'nvarchar') AND c.max_length > 0 THEN c.max_length / 2 ELSE c.max_length END AS length
  FROM sys.columns c WITH (NOLOCK)
  JOIN sys.types t WITH (NOLOCK) ON t.user_type_id = c.user_type_id
  JOIN sys.objects o WITH (NOLOCK) ON o.object_id = c.object_id
  JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
  WHERE n.name = {{schemaName}} AND o.name IN ({{#tables}}{{^-first}}, {{/-first}}{{tableName}}{{/tables}})
) found
ORDER BY column_id
