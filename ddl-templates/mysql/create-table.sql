CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}}{{#key}} NOT NULL{{/key}} COMMENT {{comment}},
{{/columns}}
  PRIMARY KEY ({{key}})
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARACTER SET = utf8mb4 COMMENT = {{comment}}
