CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}},
{{/columns}}
  {{sequence}} BIGINT
)
