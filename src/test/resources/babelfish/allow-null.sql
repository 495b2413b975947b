{{! Babelfish cannot change whether a column allows nulls, so the column is copied. }}
ALTER TABLE {{table}} ADD {{newColumn}} {{type}} NULL;
UPDATE {{table}} SET {{newColumn}} = {{name}};
ALTER TABLE {{table}} DROP COLUMN {{name}};
DECLARE @old NVARCHAR(500) = REPLACE('{{table}}.{{newColumn}}', '"', ''), @new NVARCHAR(200) = REPLACE('{{name}}', '"', '')
EXEC sp_rename @old, @new, 'COLUMN'
