{{! In sfmirror's own tables, the partitions keep the commits of different objects from conflicting. }}
CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}}{{#key}} NOT NULL{{/key}} COMMENT {{comment}}{{^-last}},{{/-last}}
{{/columns}}
)
COMMENT {{comment}}
{{#partition}}
WITH (partitioning = ARRAY[{{partition}}])
{{/partition}}
