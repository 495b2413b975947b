package io.sfmirror.target.jdbc;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.RunRetention;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.target.jdbc.state.LostSessions;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Commits idle tables in batches. Each table costs a lock and an unlock, and a batch shares the
 * rest.
 */
record IdleCommitWriter(ConnectionPool pool, LostSessions lostSessions, RunRetention keepRuns) {
  /** Returns the names of the tables that were committed. */
  Set<String> commit(List<IdleCommit> commits) {
    return IdleCommits.inBatches(
        commits,
        Locks.areRowLocks(pool.sql()) ? 1 : IdleCommits.TABLES_PER_BATCH,
        this::commitBatch);
  }

  private Set<String> commitBatch(List<IdleCommit> batch) {
    SqlConnection connection = pool.connection();
    try (Locks locks = new Locks(pool, connection, lostSessions)) {
      Map<String, IdleCommit> locked = new TreeMap<>();
      batch.stream()
          .filter(commit -> locks.tryLock(commit.table()))
          .forEach(commit -> locked.put(commit.table(), commit));
      CheckpointTable checkpoints = new CheckpointTable(connection);
      Map<String, Checkpoint> stored = checkpoints.findAll(locked.keySet());
      locked.values().removeIf(commit -> !commit.before().equals(stored.get(commit.table())));
      IdleCommits.removeThoseWithWork(connection, locked);
      if (!locked.isEmpty()) {
        Map<String, Checkpoint> reached = new TreeMap<>();
        locked.forEach((table, commit) -> reached.put(table, commit.completion().checkpoint()));
        connection.atomically(
            () -> {
              checkpoints.replaceAll(reached);
              new RunsTable(connection)
                  .record(
                      locked.values().stream().map(commit -> commit.completion().run()).toList(),
                      keepRuns);
            });
      }
      return locked.keySet();
    }
  }
}
