{{! Yields statements that repeat the grants on this name, for a view that is about to take it. }}
