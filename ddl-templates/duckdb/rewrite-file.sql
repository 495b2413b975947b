{{! COPY FROM DATABASE fills all tables at once, which a foreign key refuses. So if there is one, they are filled in order. }}
CHECKPOINT;
ATTACH {{copy}} AS sfmirror_rewritten (TYPE duckdb);
COPY FROM DATABASE {{catalog}} TO sfmirror_rewritten{{#inOrder}} (SCHEMA){{/inOrder}};
{{#tables}}INSERT INTO sfmirror_rewritten.{{name}} SELECT * FROM {{catalog}}.{{name}}; {{/tables}};
DETACH sfmirror_rewritten
