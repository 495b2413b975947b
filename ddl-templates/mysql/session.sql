SET SESSION time_zone = '+00:00',
            sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',
            -- The connection holds a lock while Salesforce works on a Bulk job.
            wait_timeout = 86400,
            lock_wait_timeout = 600
