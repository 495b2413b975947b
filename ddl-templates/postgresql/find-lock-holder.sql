SELECT pid FROM pg_locks
WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = {{number}}
  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
