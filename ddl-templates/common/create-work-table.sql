CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}},
{{/columns}}
  {{sequence}} BIGINT
);
CREATE INDEX {{index}} ON {{table}} ({{id}})
