SELECT pg_advisory_unlock({{number}})
