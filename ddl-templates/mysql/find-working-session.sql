SELECT 1 FROM information_schema.processlist WHERE id = {{session}} AND command <> 'Sleep'
