{{! The comment is part of create-table.sql and add-column.sql. }}
