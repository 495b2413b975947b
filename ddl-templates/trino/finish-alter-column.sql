{{! The old column is dropped only once the new one has all of its values. }}
{{#hasOldColumn}}
ALTER TABLE {{table}} DROP COLUMN {{newColumn}}
{{/hasOldColumn}}
{{^hasOldColumn}}
ALTER TABLE {{table}} RENAME COLUMN {{newColumn}} TO {{name}}
{{/hasOldColumn}}
