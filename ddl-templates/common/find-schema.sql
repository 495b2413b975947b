SELECT 1 FROM information_schema.schemata WHERE schema_name = {{schemaName}}
