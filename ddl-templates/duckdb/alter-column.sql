{{! DuckDB also converts rows that were deleted or overwritten. sfmirror has checked the live ones. }}
ALTER TABLE {{table}} ALTER COLUMN {{name}} SET DATA TYPE {{type}}
{{#fromText}}USING TRY_CAST({{#temporal}}rtrim({{name}}, 'Z'){{/temporal}}{{^temporal}}{{name}}{{/temporal}} AS {{type}}){{/fromText}}
