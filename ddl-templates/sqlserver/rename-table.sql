EXEC sp_rename {{tableLiteral}}, {{newTableName}}, N'OBJECT'
