package io.sfmirror.target.jdbc;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.RunRetention;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.target.jdbc.state.LostSessions;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits idle tables in batches. Each table costs a lock and an unlock, and a batch shares the
 * rest.
 */
record IdleCommitWriter(ConnectionPool pool, LostSessions lostSessions, RunRetention keepRuns) {
  private static final Logger LOG = LoggerFactory.getLogger(IdleCommitWriter.class);
  private static final int TABLES_PER_COMMIT = 50;

  /** Returns the names of the tables that were committed. */
  Set<String> commit(List<IdleCommit> commits) {
    Set<String> committed = new HashSet<>();
    try {
      Batches.of(commits, Locks.areRowLocks(pool.sql()) ? 1 : TABLES_PER_COMMIT)
          .forEach(batch -> committed.addAll(commitBatch(batch)));
    } catch (Failure e) {
      LOG.debug("The remaining idle tables are committed one by one, after: {}", e.getMessage());
    }
    return committed;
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
      RejectsTable.withRejects(connection, locked.keySet()).forEach(locked::remove);
      ErasuresTable.withPendingWork(connection, locked.keySet()).forEach(locked::remove);
      new OwnedTables(connection).withLeftovers(locked.keySet()).forEach(locked::remove);
      FilesTables.withQueue(
              connection,
              locked.values().stream()
                  .filter(commit -> commit.before().tableState().files() != null)
                  .map(IdleCommit::table)
                  .toList())
          .forEach(locked::remove);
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
