RENAME TABLE {{table}} TO {{newTable}}
