{{! create-table.sql has the comment. }}
