DROP INDEX {{schemaIndex}}
