{{! Only for a column whose values have moved to another part of a wide table. }}
ALTER TABLE {{table}} DROP COLUMN {{name}}
