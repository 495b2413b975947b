UPDATE {{table}} t SET {{name}} = kept.value
FROM temp.main.{{name}} kept
WHERE t.{{id}} = kept.id AND t.{{name}} IS DISTINCT FROM kept.value;
DROP TABLE temp.main.{{name}}
