ALTER TABLE {{table}} EXECUTE add_files(location => {{location}}, format => 'PARQUET')
