{{! No index takes NVARCHAR(MAX). }}
{{^unbounded}}CREATE INDEX {{index}} ON {{table}} ({{columns}}){{/unbounded}}
