{{! For the user to run on another tool's table. sfmirror only prints it. A TEXT column cannot be a key. }}
ALTER TABLE {{table}} MODIFY COLUMN {{name}} {{keyType}} NOT NULL, ADD PRIMARY KEY ({{name}})
