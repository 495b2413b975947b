{{! With lock=session: yields true or 1 if the lock was free. It must not wait. }}
