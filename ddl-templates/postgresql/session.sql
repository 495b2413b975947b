SELECT set_config('TimeZone', 'UTC', false),
       set_config('standard_conforming_strings', 'on', false),
       -- Compiling a comparison of hundreds of columns takes longer than running it.
       set_config('jit', 'off', false),
       -- Readers queue up behind a waiting ALTER, so no lock is waited for long. sfmirror tries again.
       set_config('lock_timeout', CASE WHEN current_setting('lock_timeout')::interval BETWEEN '1ms' AND '2s'
                                       THEN current_setting('lock_timeout') ELSE '2s' END, false),
       -- A large merge takes as long as it takes. Cut short, it would only start again.
       set_config('statement_timeout', '0', false),
       CASE WHEN current_setting('transaction_timeout', true) IS NOT NULL
            THEN set_config('transaction_timeout', '0', false) END,
       -- sfmirror pings while it waits for Salesforce. A lock must not outlive a client that has vanished.
       set_config('idle_in_transaction_session_timeout', '{{idleSeconds}}s', false),
       CASE WHEN current_setting('idle_session_timeout', true) IS NOT NULL
            THEN set_config('idle_session_timeout', '{{idleSeconds}}s', false) END,
       set_config('tcp_keepalives_idle', '60', false),
       set_config('tcp_keepalives_interval', '10', false)
