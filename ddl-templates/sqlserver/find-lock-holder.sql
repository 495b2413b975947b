{{! Yields nothing unless this user may see and end the holder; edition 5 is Azure SQL Database. The server reuses the numbers of sessions at once, so the holder must also be of this process. }}
IF (HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE') = 1 AND HAS_PERMS_BY_NAME(NULL, NULL, 'ALTER ANY CONNECTION') = 1)
   OR (CAST(SERVERPROPERTY('EngineEdition') AS INT) = 5
       AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DATABASE STATE') = 1
       AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'KILL DATABASE CONNECTION') = 1)
BEGIN
  BEGIN TRY
    SELECT holder.session_id
    FROM sys.dm_tran_locks l
    JOIN sys.dm_exec_sessions holder ON holder.session_id = l.request_session_id
    JOIN sys.dm_exec_sessions own ON own.session_id = @@SPID
    WHERE l.resource_type = 'APPLICATION' AND l.request_status = 'GRANT' AND l.resource_database_id = DB_ID()
      AND CHARINDEX({{key}}, l.resource_description) > 0
      AND holder.host_name = own.host_name AND holder.host_process_id = own.host_process_id
  END TRY
  BEGIN CATCH
    -- Azure's smallest tiers ask for a server role as well.
    SELECT 0 WHERE 1 = 0
  END CATCH
END
ELSE
  SELECT 0 WHERE 1 = 0
