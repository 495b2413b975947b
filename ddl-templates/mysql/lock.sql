SELECT GET_LOCK({{key}}, 0)
