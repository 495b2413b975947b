{{! Runs for each column whose type changes, before any of the table's DDL. }}
