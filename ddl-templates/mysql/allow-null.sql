ALTER TABLE {{table}} MODIFY COLUMN {{name}} {{type}} NULL COMMENT {{comment}}
