{{! For each index in the way of altering a column: a statement to run before, and one to run after. }}
