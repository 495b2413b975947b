{{! With lock=session: yields the number of the session that holds the lock. }}
