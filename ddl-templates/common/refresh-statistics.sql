{{! Replaces the sample values that the planner keeps of a table, after values were erased or protected. }}
