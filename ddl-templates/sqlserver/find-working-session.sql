{{! Without VIEW SERVER STATE a session sees only itself. The other one then counts as working, or every long merge would be cut short. }}
SELECT 1
WHERE EXISTS (SELECT 1 FROM sys.dm_exec_sessions WHERE session_id = {{session}} AND LOWER(status) <> 'sleeping')
   OR NOT EXISTS (SELECT 1 FROM sys.dm_exec_sessions WHERE session_id <> @@SPID)
