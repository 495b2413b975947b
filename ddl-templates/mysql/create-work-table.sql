CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}},
{{/columns}}
  {{sequence}} BIGINT NOT NULL PRIMARY KEY,
  KEY ({{id}})
) ENGINE = InnoDB ROW_FORMAT = DYNAMIC DEFAULT CHARACTER SET = utf8mb4
