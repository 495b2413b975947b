{{! H2 reads a trailing Z as a time zone, which these columns do not have. }}
ALTER TABLE {{table}} ALTER COLUMN {{name}} SET DATA TYPE {{type}}
{{#fromText}}{{#temporal}}USING TRIM(TRAILING 'Z' FROM {{name}}){{/temporal}}{{/fromText}}
