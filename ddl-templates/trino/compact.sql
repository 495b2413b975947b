{{! Without the two settings, Trino refuses to remove anything younger than seven days. }}
SET SESSION {{catalog}}.expire_snapshots_min_retention = {{keepSnapshots}};
SET SESSION {{catalog}}.remove_orphan_files_min_retention = {{keepOrphans}};
ALTER TABLE {{table}} EXECUTE optimize;
ALTER TABLE {{table}} EXECUTE expire_snapshots(retention_threshold => {{keepSnapshots}});
ALTER TABLE {{table}} EXECUTE remove_orphan_files(retention_threshold => {{keepOrphans}})
