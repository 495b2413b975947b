ALTER TABLE {{table}} ALTER COLUMN {{name}} SET DATA TYPE {{type}}
