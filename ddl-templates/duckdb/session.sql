SET TimeZone = 'UTC';
-- A join with up to this many staged rows then looks them up by the target's key, and does not scan it.
-- It is also the limit for "few" in merge.sql.
SET dynamic_or_filter_threshold = 2048
