SELECT 1 FROM pg_stat_activity
WHERE pid = {{session}} AND state NOT LIKE 'idle%' AND wait_event_type IS DISTINCT FROM 'Client'
