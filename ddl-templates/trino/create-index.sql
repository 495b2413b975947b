{{! Iceberg has no indexes. }}
