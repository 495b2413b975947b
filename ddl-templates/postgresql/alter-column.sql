ALTER TABLE {{table}} ALTER COLUMN {{name}} TYPE {{type}}{{^text}} USING {{name}}::{{type}}{{/text}}
