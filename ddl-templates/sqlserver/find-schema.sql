SELECT 1 FROM sys.schemas WITH (NOLOCK) WHERE name = {{schemaName}}
