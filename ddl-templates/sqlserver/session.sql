{{! The server has no limit for idle sessions. It ends one whose client has vanished by TCP keep-alive. }}
-- Any error undoes the whole transaction, and not just its statement.
SET XACT_ABORT ON
-- Readers queue up behind a waiting ALTER, so no lock is waited for long. sfmirror tries again.
SET LOCK_TIMEOUT 2000
-- In a deadlock, sfmirror is the one that gives way.
SET DEADLOCK_PRIORITY LOW
-- A server's "user options" may have changed these.
SET NOCOUNT OFF
SET ANSI_WARNINGS ON
SET NUMERIC_ROUNDABORT OFF
