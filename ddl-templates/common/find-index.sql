{{! Where a schema's indexes share their names: yields a row if anything but an index of this table has the name. }}
