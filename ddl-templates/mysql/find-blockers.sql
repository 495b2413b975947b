SELECT DISTINCT CONCAT('session ', t.processlist_id, ' (user ', t.processlist_user, ', ', t.processlist_command,
                       ' for ', t.processlist_time, 's)')
FROM performance_schema.metadata_locks m
JOIN performance_schema.threads t ON t.thread_id = m.owner_thread_id
WHERE m.lock_status = 'GRANTED' AND t.processlist_id <> {{session}} AND m.object_schema = {{schemaName}}
  AND (m.object_name = {{tableName}} OR INSTR(LOWER(m.object_name), CONCAT(LOWER({{tableName}}), '__part')) = 1);
-- Without the performance schema, the server tells only which transactions are open.
SELECT CONCAT('perhaps session ', p.id, ' (user ', p.user, ', in a transaction, ', p.command, ' for ', p.time, 's)')
FROM information_schema.innodb_trx x
JOIN information_schema.processlist p ON p.id = x.trx_mysql_thread_id
WHERE p.id <> {{session}}
ORDER BY x.trx_started
