{{! Trino's DROP NOT NULL does not find a column whose name is quoted. So it is replaced, as in alter-column.sql. }}
ALTER TABLE {{table}} ADD COLUMN {{newColumn}} {{type}} COMMENT {{comment}} AFTER {{name}};
UPDATE {{table}} SET {{newColumn}} = CAST({{name}} AS {{type}});
ALTER TABLE {{table}} DROP COLUMN {{name}};
ALTER TABLE {{table}} RENAME COLUMN {{newColumn}} TO {{name}}
