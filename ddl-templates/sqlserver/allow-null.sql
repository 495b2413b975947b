ALTER TABLE {{table}} ALTER COLUMN {{name}} {{type}} NULL
