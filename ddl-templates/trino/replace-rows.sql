{{! MERGE cannot delete rows that its source lacks. So the source gets a marker row, which joins every
    old row and deletes it. The real rows never match, and are inserted. }}
MERGE INTO {{table}}
USING (
  SELECT * FROM (
    SELECT TRUE{{#columns}}, NULL{{/columns}}
    UNION ALL
    SELECT FALSE, * FROM ({{rows}})
  ) r(is_for_old_rows{{#columns}}, value{{-index}}{{/columns}})
  WHERE {{fence}}
) w
ON w.is_for_old_rows AND {{which}}
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND NOT w.is_for_old_rows THEN
  INSERT ({{#columns}}{{^-first}}, {{/-first}}{{name}}{{/columns}})
  VALUES ({{#columns}}{{^-first}}, {{/-first}}w.value{{-index}}{{/columns}})
