SET SESSION time_zone = '+00:00',
            sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
            -- Readers queue up behind a waiting ALTER, so no lock is waited for long. sfmirror tries again.
            lock_wait_timeout = 2,
            innodb_lock_wait_timeout = 2,
            -- sfmirror pings while it waits for Salesforce. A lock must not outlive a client that has vanished.
            wait_timeout = {{idleSeconds}},
            -- A large comparison takes as long as it takes. Cut short, it would only start again.
            max_execution_time = 0
