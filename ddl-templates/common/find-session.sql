{{! Yields the number by which the server knows this session. }}
