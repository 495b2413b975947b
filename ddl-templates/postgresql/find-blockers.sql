SELECT 'session ' || a.pid || ' (' || concat_ws(', ', 'user ' || a.usename, NULLIF(a.application_name, ''), a.state,
         'transaction open for ' || floor(extract(epoch FROM now() - a.xact_start)) || 's') || ')'
FROM pg_stat_activity a
WHERE a.datname = current_database() AND a.pid <> {{session}} AND a.pid IN (
  SELECT l.pid FROM pg_locks l
  JOIN pg_class c ON c.oid = l.relation
  JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE l.granted AND n.nspname = {{schemaName}}
    AND (c.relname = {{tableName}} OR strpos(lower(c.relname), lower({{tableName}}) || '__part') = 1
         OR (strpos(c.relname, 'sfmirror_') = 1 AND l.mode NOT IN ('AccessShareLock', 'RowExclusiveLock'))))
ORDER BY a.xact_start
