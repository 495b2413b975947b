{{! Without NOLOCK, reading the catalog waits for any table's uncommitted DDL, even under READ_COMMITTED_SNAPSHOT. }}
SELECT CASE WHEN o.type = 'U' THEN 'BASE TABLE' ELSE 'VIEW' END, o.name
FROM sys.objects o WITH (NOLOCK)
JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.type IN ('U', 'V')
