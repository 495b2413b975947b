{{! A large first load drops sfmirror's own indexes, and builds them at its end. If this is empty, they stay. }}
