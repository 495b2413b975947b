{{! Runs for each column whose type changes, after all of the table's DDL and in the same transaction. }}
