package io.sfmirror.target.jdbc;

import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.RejectsTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of committing idle tables that are the same on every database. */
public final class IdleCommits {
  public static final int TABLES_PER_BATCH = 50;
  private static final Logger LOG = LoggerFactory.getLogger(IdleCommits.class);

  private IdleCommits() {}

  /** Returns the names of the tables that were committed. After a failure, the rest are not. */
  public static Set<String> inBatches(
      List<IdleCommit> commits, int size, Function<List<IdleCommit>, Set<String>> commit) {
    Set<String> committed = new HashSet<>();
    try {
      Batches.of(commits, size).forEach(batch -> committed.addAll(commit.apply(batch)));
    } catch (Failure e) {
      LOG.debug("The remaining idle tables are committed one by one, after: {}", e.getMessage());
    }
    return committed;
  }

  /**
   * Takes out the tables with rejects, unfinished erasures, leftover work tables or queued files.
   */
  public static void removeThoseWithWork(
      SqlConnection connection, Map<String, IdleCommit> byTable) {
    RejectsTable.withRejects(connection, byTable.keySet()).forEach(byTable::remove);
    ErasuresTable.withPendingWork(connection, byTable.keySet()).forEach(byTable::remove);
    new OwnedTables(connection).withLeftovers(byTable.keySet()).forEach(byTable::remove);
    FilesTables.withQueue(
            connection,
            byTable.values().stream()
                .filter(commit -> commit.before().tableState().files() != null)
                .map(IdleCommit::table)
                .toList())
        .forEach(byTable::remove);
  }
}
