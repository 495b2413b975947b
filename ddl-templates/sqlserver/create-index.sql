{{! An index takes no more than 850 characters. }}
{{^unbounded}}CREATE INDEX {{index}} ON {{table}} ({{columns}}){{/unbounded}}
