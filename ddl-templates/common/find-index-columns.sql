{{! For each column of each index: the index's name, the column's, its position from 1, and whether the index is the primary key. If this is empty, the driver is asked. }}
