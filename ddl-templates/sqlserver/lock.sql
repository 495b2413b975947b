{{! If another session holds the lock, the result is negative and no error is raised. }}
DECLARE @result INT
EXEC @result = sp_getapplock @Resource = {{key}}, @LockMode = 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0
SELECT CASE WHEN @result >= 0 THEN 1 ELSE 0 END
