{{! Any index blocks a change of its column, except for an NVARCHAR that gets longer. It is rebuilt in the same transaction. }}
{{! No index takes NVARCHAR(MAX). sfmirror's own then goes for good. A user's stays, and the server's error names it. }}
SELECT CONCAT('DROP INDEX ', QUOTENAME(i.name), ' ON ', QUOTENAME(n.name), '.', QUOTENAME(o.name)),
{{#unbounded}}
       NULL
{{/unbounded}}
{{^unbounded}}
       CONCAT('CREATE ', CASE WHEN i.is_unique = 1 THEN 'UNIQUE ' END, 'INDEX ', QUOTENAME(i.name),
              ' ON ', QUOTENAME(n.name), '.', QUOTENAME(o.name), ' (',
              (SELECT STRING_AGG(QUOTENAME(COL_NAME(k.object_id, k.column_id)) + CASE WHEN k.is_descending_key = 1 THEN ' DESC' ELSE '' END, ', ')
                      WITHIN GROUP (ORDER BY k.key_ordinal)
               FROM sys.index_columns k WHERE k.object_id = i.object_id AND k.index_id = i.index_id AND k.key_ordinal > 0), ')',
              ' INCLUDE (' + (SELECT STRING_AGG(CAST(QUOTENAME(COL_NAME(k.object_id, k.column_id)) AS NVARCHAR(MAX)), ', ')
                              FROM sys.index_columns k WHERE k.object_id = i.object_id AND k.index_id = i.index_id AND k.is_included_column = 1) + ')',
              ' WHERE ' + i.filter_definition COLLATE DATABASE_DEFAULT)
{{/unbounded}}
FROM sys.indexes i
JOIN sys.index_columns x ON x.object_id = i.object_id AND x.index_id = i.index_id
JOIN sys.columns c ON c.object_id = x.object_id AND c.column_id = x.column_id
JOIN sys.types t ON t.user_type_id = c.user_type_id
JOIN sys.objects o ON o.object_id = i.object_id
JOIN sys.schemas n ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}} AND c.name = {{columnName}}
  AND i.type = 2 AND i.is_primary_key = 0 AND i.is_unique_constraint = 0
{{#unbounded}}
  AND REPLACE(LOWER(i.name), '__part1', '') = REPLACE(LOWER(o.name), '__part1', '') + '__' + LOWER(c.name)
{{/unbounded}}
{{#text}}{{^unbounded}}
  -- The Id of a table of versions is altered only to give it another collation.
  AND (t.name <> 'nvarchar' OR LOWER(c.name) = 'id')
{{/unbounded}}{{/text}}
