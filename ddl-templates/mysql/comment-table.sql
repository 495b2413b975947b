{{! The comment is part of create-table.sql. }}
