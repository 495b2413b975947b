EXEC sp_releaseapplock @Resource = {{key}}, @LockOwner = 'Session'
