{{! Babelfish's sp_rename does not find a table whose name is quoted. }}
DECLARE @old NVARCHAR(500) = REPLACE({{tableLiteral}}, '"', '')
EXEC sp_rename @old, {{newTableName}}, N'OBJECT'
