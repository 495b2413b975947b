{{! Equal rows cannot be told apart. So all copies are deleted, and the last one written is inserted again.
    For that the source has it twice: once to match the copies, and once to match nothing. }}
MERGE INTO {{table}} t
USING (
  SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY {{id}} ORDER BY {{syncedAt}} DESC) AS _age
    FROM {{table}} WHERE {{id}} IN ({{ids}})
  ) CROSS JOIN (VALUES TRUE, FALSE) twice(_is_for_old_rows)
  WHERE _age = 1
) w
ON w._is_for_old_rows AND t.{{id}} = w.{{id}}
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND NOT w._is_for_old_rows THEN
  INSERT ({{#columns}}{{^-first}}, {{/-first}}{{name}}{{/columns}})
  VALUES ({{#columns}}{{^-first}}, {{/-first}}w.{{name}}{{/columns}})
