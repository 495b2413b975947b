{{! Runs on each connection before it is used. }}
