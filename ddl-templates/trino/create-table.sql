{{! In sfmirror's own tables, the partitions keep most commits of different objects from conflicting.
    One for each object would be too many, as by default a statement may write to 100. }}
CREATE TABLE {{table}} (
{{#columns}}
  {{name}} {{type}}{{#key}} NOT NULL{{/key}} COMMENT {{comment}}{{^-last}},{{/-last}}
{{/columns}}
)
COMMENT {{comment}}
{{#partition}}
WITH (partitioning = ARRAY['bucket(' || {{partition}} || ', 64)'])
{{/partition}}
