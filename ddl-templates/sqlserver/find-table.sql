SELECT CASE WHEN o.type = 'U' THEN 'BASE TABLE' ELSE 'VIEW' END
FROM sys.objects o WITH (NOLOCK)
JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}} AND o.type IN ('U', 'V')
