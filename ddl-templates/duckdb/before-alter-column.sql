{{! While any older transaction is open, DuckDB 1.5 converts the values that a column had before its
    latest updates, and so undoes them. The right values are kept here, for after-alter-column.sql. }}
CREATE OR REPLACE TEMPORARY TABLE {{name}} AS
SELECT {{id}} AS id, CAST({{#fromText}}{{#temporal}}rtrim({{name}}, 'Z'){{/temporal}}{{^temporal}}{{name}}{{/temporal}}{{/fromText}}{{^fromText}}{{name}}{{/fromText}} AS {{type}}) AS value
FROM {{table}}
