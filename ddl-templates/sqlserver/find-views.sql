{{! Only the view over a wide object's parts. It blocks nothing, but would go on showing a column's old type. A user's schema-bound view is named by the server's own error. }}
SELECT v.name
FROM sys.objects v WITH (NOLOCK)
JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = v.schema_id
WHERE n.name = {{schemaName}} AND v.type = 'V' AND CHARINDEX(LOWER(v.name) + '__part', LOWER({{tableName}})) = 1
