{{! A large first load drops the indexes on the stamps, and builds them at its end. If this is empty, they stay. }}
