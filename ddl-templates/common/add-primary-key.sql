{{! For the user to run on another tool's table. sfmirror only prints it. }}
ALTER TABLE {{table}} ALTER COLUMN {{name}} SET NOT NULL;
ALTER TABLE {{table}} ADD PRIMARY KEY ({{name}})
