{{! Both need VIEW SERVER STATE, or in Azure SQL Database VIEW DATABASE STATE. }}
SELECT CONCAT('session ', s.session_id, ' (user ', s.login_name, ', ', s.program_name, ', ', s.status,
              ', last request ', DATEDIFF(second, s.last_request_start_time, GETDATE()), 's ago)')
FROM sys.dm_exec_sessions s
WHERE s.session_id <> {{session}} AND s.session_id IN (
  SELECT l.request_session_id
  FROM sys.dm_tran_locks l
  JOIN sys.objects o WITH (NOLOCK) ON o.object_id = l.resource_associated_entity_id
  JOIN sys.schemas n WITH (NOLOCK) ON n.schema_id = o.schema_id
  WHERE l.resource_type = 'OBJECT' AND l.request_status = 'GRANT' AND l.resource_database_id = DB_ID()
    AND n.name = {{schemaName}}
    AND (o.name = {{tableName}} OR CHARINDEX(LOWER({{tableName}}) + '__part', LOWER(o.name)) = 1
         OR (CHARINDEX('sfmirror_', o.name) = 1 AND l.request_mode NOT IN ('Sch-S', 'IS', 'IX'))))
ORDER BY s.last_request_start_time;
-- The lock may be on a table of versions, or on a few rows of one of sfmirror's own.
SELECT CONCAT('perhaps session ', session_id, ' (user ', login_name, ', ', program_name, ', in a transaction)')
FROM sys.dm_exec_sessions
WHERE session_id NOT IN ({{session}}, @@SPID) AND database_id = DB_ID() AND open_transaction_count > 0
ORDER BY last_request_start_time
