{{! Babelfish adds the table's name and a hash to the name of an index, and its views of indexes are slow. }}
SELECT CASE WHEN primary_key = 1 THEN name
            WHEN CHARINDEX(LEFT({{tableName}} + '__' + column_name, 31), name) = 1 THEN {{tableName}} + '__' + column_name
            ELSE LEFT(name, CHARINDEX({{tableName}}, name + {{tableName}}, 2) - 1) END,
       column_name, place, primary_key
FROM (
  SELECT CAST(i.relname AS NVARCHAR(128)) COLLATE DATABASE_DEFAULT AS name,
         CAST(a.attname AS NVARCHAR(128)) COLLATE DATABASE_DEFAULT AS column_name,
         a.attnum AS place, CAST(x.indisprimary AS INT) AS primary_key
  FROM pg_catalog.pg_index x
  JOIN pg_catalog.pg_class i ON i.oid = x.indexrelid
  JOIN pg_catalog.pg_attribute a ON a.attrelid = x.indexrelid AND a.attnum <= x.indnkeyatts
  WHERE x.indrelid = (SELECT OBJECT_ID(QUOTENAME({{schemaName}}) + '.' + QUOTENAME({{tableName}})))
) found
