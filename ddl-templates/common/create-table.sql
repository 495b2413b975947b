CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}}{{#key}} NOT NULL{{/key}},
{{/columns}}
  PRIMARY KEY ({{key}})
)
