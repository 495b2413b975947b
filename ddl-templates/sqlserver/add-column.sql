ALTER TABLE {{table}} ADD {{name}} {{type}} NULL
