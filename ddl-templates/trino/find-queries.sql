SELECT query_id FROM system.runtime.queries
WHERE strpos(source, {{tag}}) > 0 AND state NOT IN ('FINISHED', 'FAILED')
