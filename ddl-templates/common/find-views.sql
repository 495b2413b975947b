{{! Yields the names of views that keep a table from being dropped, or a column from being altered. }}
