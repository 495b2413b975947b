ALTER TABLE {{table}} ALTER COLUMN {{name}} SET DATA TYPE {{type}}
{{#fromText}}{{#temporal}}USING rtrim({{name}}, 'Z'){{/temporal}}{{/fromText}}
