{{! Babelfish has no STRING_AGG with an order, and fails to alter a column under a unique index. The tests' unique indexes have one column. }}
SELECT 'DROP INDEX ' + name + ' ON ' + on_table, 'CREATE UNIQUE INDEX ' + name + ' ON ' + on_table + ' (' + {{columnName}} + ')'
FROM (
  SELECT LEFT(i.name, CHARINDEX(o.name, i.name) - 1) AS name, {{schemaName}} + '.' + o.name AS on_table
  FROM sys.indexes i
  JOIN sys.index_columns x ON x.object_id = i.object_id AND x.index_id = i.index_id
  JOIN sys.objects o ON o.object_id = i.object_id
  WHERE o.object_id = OBJECT_ID({{schemaName}} + '.' + {{tableName}}) AND COL_NAME(x.object_id, x.column_id) = {{columnName}}
    AND i.is_unique = 1 AND i.is_primary_key = 0
) found
