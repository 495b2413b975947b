{{! The columns for which an INSERT has to give a value. }}
SELECT c.name
FROM sys.columns c WITH (NOLOCK)
JOIN sys.types t WITH (NOLOCK) ON t.user_type_id = c.user_type_id
JOIN sys.objects o WITH (NOLOCK) ON o.object_id = c.object_id
JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}}
  AND c.is_nullable = 0 AND c.default_object_id = 0 AND c.is_identity = 0 AND c.is_computed = 0
  AND c.generated_always_type = 0 AND t.name <> 'timestamp'
ORDER BY c.column_id
