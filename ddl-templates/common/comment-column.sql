COMMENT ON COLUMN {{table}}.{{name}} IS {{comment}}
