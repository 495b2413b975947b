{{! Babelfish refuses COLLATE and NULL here. }}
{{#fromText}}{{#temporal}}UPDATE {{table}} SET {{name}} = REPLACE({{name}}, N'Z', N'') WHERE {{name}} LIKE N'%Z'{{/temporal}}{{/fromText}};
DECLARE @alter NVARCHAR(MAX) = N'ALTER TABLE {{table}} ALTER COLUMN {{name}} {{type}} COLLATE '
SET @alter = LEFT(@alter, CHARINDEX(' COLLATE ', @alter))
EXEC (@alter)
