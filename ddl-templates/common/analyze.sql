{{! Tells the planner how small a work table is, so that it does not scan the target. }}
