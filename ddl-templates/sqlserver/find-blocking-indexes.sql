{{! An index blocks a change of its columns and of those in its filter, so it is rebuilt in the same transaction. One without a filter lets an NVARCHAR get longer. }}
{{! An index takes no more than 850 characters. Beyond that, sfmirror's own goes for good. A user's stays, and the server's error names it. }}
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
JOIN sys.columns c ON c.object_id = i.object_id
JOIN sys.types t ON t.user_type_id = c.user_type_id
JOIN sys.objects o ON o.object_id = i.object_id
JOIN sys.schemas n ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}} AND c.name = {{columnName}}
  AND i.type = 2 AND i.is_primary_key = 0 AND i.is_unique_constraint = 0
  AND (EXISTS (SELECT 1 FROM sys.index_columns x WHERE x.object_id = i.object_id AND x.index_id = i.index_id AND x.column_id = c.column_id)
       OR CHARINDEX(QUOTENAME(c.name), i.filter_definition COLLATE DATABASE_DEFAULT) > 0)
{{#unbounded}}
  AND REPLACE(LOWER(i.name), '__part1', '') = REPLACE(LOWER(o.name), '__part1', '') + '__' + LOWER(c.name)
{{/unbounded}}
{{#text}}{{^unbounded}}
  -- An Id is altered for another reason than its length.
  AND (t.name <> 'nvarchar' OR i.has_filter = 1 OR LOWER(c.name) = 'id')
{{/unbounded}}{{/text}}
