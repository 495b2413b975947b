{{! Copies a database that is a file into a new one, which has none of its removed values. }}
