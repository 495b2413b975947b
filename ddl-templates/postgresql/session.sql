SELECT set_config('TimeZone', 'UTC', false),
       set_config('standard_conforming_strings', 'on', false),
       -- Compiling a comparison of hundreds of columns takes longer than running it.
       set_config('jit', 'off', false),
       -- A merge that someone else's transaction blocks must not wait for ever.
       set_config('lock_timeout', COALESCE(NULLIF(current_setting('lock_timeout'), '0'), '10min'), false),
       -- A lock must not outlive a host that has vanished.
       set_config('tcp_keepalives_idle', '60', false),
       set_config('tcp_keepalives_interval', '10', false)
