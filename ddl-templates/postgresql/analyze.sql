ANALYZE {{table}} ({{id}})
