CHECKPOINT;
ATTACH {{copy}} AS sfmirror_rewritten (TYPE duckdb);
COPY FROM DATABASE {{catalog}} TO sfmirror_rewritten;
DETACH sfmirror_rewritten
