{{! An index takes only a prefix of a TEXT column, so it is rebuilt with one first. }}
{{#unbounded}}
SELECT CONCAT('ALTER TABLE `', REPLACE(s.table_schema, '`', '``'), '`.`', REPLACE(s.table_name, '`', '``'),
              '` DROP INDEX `', REPLACE(s.index_name, '`', '``'),
              '`, ADD ', IF(s.non_unique = 0, 'UNIQUE ', ''), 'INDEX `', REPLACE(s.index_name, '`', '``'), '` (',
              GROUP_CONCAT('`', REPLACE(s.column_name, '`', '``'), '`',
                           IFNULL(CONCAT('(', IFNULL(s.sub_part, IF(s.column_name = {{columnName}},
                                  LEAST(c.character_maximum_length - 1, 254), NULL)), ')'), '')
                           ORDER BY s.seq_in_index), ')'),
       NULL
FROM information_schema.statistics s
JOIN information_schema.columns c ON c.table_schema = {{schemaName}} AND c.table_name = {{tableName}}
  AND c.column_name = {{columnName}}
WHERE s.table_schema = {{schemaName}} AND s.table_name = {{tableName}}
  AND s.index_name <> 'PRIMARY' AND s.index_type = 'BTREE'
GROUP BY s.table_schema, s.table_name, s.index_name, s.non_unique
HAVING SUM(s.column_name = {{columnName}} AND s.sub_part IS NULL) > 0
{{/unbounded}}
