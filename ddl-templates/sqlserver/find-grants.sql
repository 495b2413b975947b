{{! A DENY is repeated too, or the view would show what the table hid. }}
SELECT CONCAT(CASE WHEN p.state = 'D' THEN 'DENY' ELSE 'GRANT' END, ' SELECT',
              ' (' + QUOTENAME(c.name) + ')', ' ON ', QUOTENAME(n.name), '.', QUOTENAME(o.name),
              ' TO ', QUOTENAME(USER_NAME(p.grantee_principal_id)),
              CASE WHEN p.state = 'W' THEN ' WITH GRANT OPTION' END)
FROM sys.database_permissions p
JOIN sys.objects o ON o.object_id = p.major_id
JOIN sys.schemas n ON n.schema_id = o.schema_id
LEFT JOIN sys.columns c ON c.object_id = p.major_id AND c.column_id = p.minor_id
WHERE p.class = 1 AND p.type = 'SL' AND p.state <> 'R' AND n.name = {{schemaName}} AND o.name = {{tableName}}
ORDER BY p.minor_id
