{{! Runs on each connection before it is used. A session that is idle for idleSeconds has lost its client. }}
