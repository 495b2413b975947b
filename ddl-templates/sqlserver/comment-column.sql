EXEC sp_addextendedproperty N'MS_Description', {{comment}}, N'SCHEMA', {{schemaName}}, N'TABLE', {{tableName}}, N'COLUMN', {{columnName}}
