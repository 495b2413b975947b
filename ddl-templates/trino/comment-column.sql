{{! create-table.sql and add-column.sql have the comments. }}
