CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}} NULL,
{{/columns}}
  {{sequence}} BIGINT NULL
);
CREATE INDEX {{index}} ON {{table}} ({{id}})
