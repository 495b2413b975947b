{{! Yields a row if that session is running a statement, and is not waiting for its client. }}
