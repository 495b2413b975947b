{{! Salesforce's times end in Z, and the column has no zone. }}
{{#fromText}}{{#temporal}}UPDATE {{table}} SET {{name}} = REPLACE({{name}}, N'Z', N'') WHERE {{name}} LIKE N'%Z'{{/temporal}}{{/fromText}};
ALTER TABLE {{table}} ALTER COLUMN {{name}} {{type}} NULL
