CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}}{{#key}} NOT{{/key}} NULL,
{{/columns}}
  PRIMARY KEY ({{key}})
)
