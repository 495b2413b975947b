{{! Iceberg can alter few types, so a new column takes the old one's place.
    If the run dies in between, the next one sends finish-alter-column.sql. }}
ALTER TABLE {{table}} ADD COLUMN {{newColumn}} {{type}} COMMENT {{comment}} AFTER {{name}};
UPDATE {{table}}
SET {{newColumn}} = CAST({{#fromText}}{{#temporal}}replace(rtrim({{name}}, 'Z'), 'T', ' '){{/temporal}}{{^temporal}}{{name}}{{/temporal}}{{/fromText}}{{^fromText}}{{name}}{{/fromText}} AS {{type}})
WHERE {{name}} IS NOT NULL;
ALTER TABLE {{table}} DROP COLUMN {{name}};
ALTER TABLE {{table}} RENAME COLUMN {{newColumn}} TO {{name}}
