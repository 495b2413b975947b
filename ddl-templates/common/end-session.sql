{{! Ends a session of the same user. }}
