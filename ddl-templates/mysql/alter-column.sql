{{! MySQL does not read Salesforce's spelling of booleans and times. }}
{{#fromText}}{{#boolean}}UPDATE {{table}} SET {{name}} = {{name}} IN ('true', '1'){{/boolean}}{{/fromText}};
{{#fromText}}{{#temporal}}UPDATE {{table}} SET {{name}} = TRIM(TRAILING 'Z' FROM {{name}}){{/temporal}}{{/fromText}};
ALTER TABLE {{table}} MODIFY COLUMN {{name}} {{type}} COMMENT {{comment}}
