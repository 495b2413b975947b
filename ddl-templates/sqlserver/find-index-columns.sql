{{! The driver's own query needs VIEW DATABASE STATE, and its failure would undo an open transaction. }}
SELECT i.name, c.name, x.key_ordinal, i.is_primary_key
FROM sys.indexes i WITH (NOLOCK)
JOIN sys.index_columns x WITH (NOLOCK) ON x.object_id = i.object_id AND x.index_id = i.index_id
JOIN sys.columns c WITH (NOLOCK) ON c.object_id = x.object_id AND c.column_id = x.column_id
JOIN sys.objects o WITH (NOLOCK) ON o.object_id = i.object_id
JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}} AND x.key_ordinal > 0
