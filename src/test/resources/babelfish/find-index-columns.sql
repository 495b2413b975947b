{{! Babelfish adds the table's name and a hash to the name of an index, and cuts the result short. }}
SELECT CASE WHEN i.is_primary_key = 1 THEN i.name
            WHEN LEFT(i.name, 31) = LEFT(o.name + '__' + c.name + o.name, 31) OR CHARINDEX(o.name + '__' + c.name, i.name) = 1 THEN o.name + '__' + c.name
            ELSE LEFT(i.name, CHARINDEX(o.name, i.name + o.name, 2) - 1) END,
       c.name, x.key_ordinal, i.is_primary_key
FROM sys.indexes i
JOIN sys.index_columns x ON x.object_id = i.object_id AND x.index_id = i.index_id
JOIN sys.columns c ON c.object_id = x.object_id AND c.column_id = x.column_id
JOIN sys.objects o ON o.object_id = i.object_id
JOIN sys.schemas n ON n.schema_id = o.schema_id
WHERE n.name = {{schemaName}} AND o.name = {{tableName}} AND x.key_ordinal > 0
