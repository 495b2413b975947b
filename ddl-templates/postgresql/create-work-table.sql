CREATE UNLOGGED TABLE {{table}} (
{{#columns}}
  {{name}} {{type}},
{{/columns}}
  {{sequence}} bigint
) WITH (autovacuum_enabled = false)
