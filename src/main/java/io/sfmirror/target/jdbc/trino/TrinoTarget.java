package io.sfmirror.target.jdbc.trino;

import io.sfmirror.config.Config;
import io.sfmirror.config.TrinoConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.jdbc.IdleCommits;
import io.sfmirror.target.jdbc.JdbcTarget;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.CatalogSnapshot;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.ErasureLog;
import io.sfmirror.target.jdbc.state.PendingVersionsTable;
import io.sfmirror.target.jdbc.state.ProblemsTables;
import io.sfmirror.target.jdbc.state.RunsTable;
import io.sfmirror.target.jdbc.state.VerificationsTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Iceberg tables, written through Trino. */
public final class TrinoTarget extends JdbcTarget {
  // All that createOwnTables makes.
  static final List<String> REQUIRED_OWN_TABLES =
      List.of(
          "sfmirror_tables",
          "sfmirror_rejects",
          RunsTable.NAME,
          "sfmirror_checkpoints",
          "sfmirror_describes",
          "sfmirror_fields",
          "sfmirror_picklists",
          "sfmirror_erasures",
          ErasureLog.NAME,
          ProblemsTables.PROBLEMS,
          ProblemsTables.ACCEPTANCES,
          LeasesTable.NAME,
          PendingVersionsTable.NAME);
  // These exist only once they are needed.
  private static final List<String> OPTIONAL_OWN_TABLES =
      List.of("sfmirror_files", "sfmirror_file_queue", "sfmirror_events", VerificationsTable.NAME);

  private final TrinoConfig trino;
  private final Compactor compactor;

  public TrinoTarget(Config config, TrinoConfig trino) {
    super(config);
    this.trino = trino;
    this.compactor = new Compactor(trino);
  }

  @Override
  protected ConnectionPool openPool(boolean mayCreate) {
    Unsupported.requireNoneIn(config);
    ConnectionPool pool = super.openPool(mayCreate);
    try {
      Unsupported.requireNoneIn(pool.sql().properties());
    } catch (Failure e) {
      pool.close();
      throw e;
    }
    return pool;
  }

  @Override
  public Inspector inspect() {
    ConnectionPool pool = pool(false);
    return new TrinoInspector(pool, pool.connection());
  }

  /** Lists the schema once, to save a query for each of sfmirror's own tables. */
  @Override
  public void prepare() {
    List<String> present =
        config.retries().run("Preparing the schema", Failure::isTransient, this::existingOwnTables);
    if (present.containsAll(REQUIRED_OWN_TABLES)) {
      compactor.readTimesAndCompactOwnTables(pool(true), present);
    } else {
      super.prepare();
    }
  }

  private List<String> existingOwnTables() {
    try (SqlConnection connection = pool(true).connection()) {
      Catalog catalog = CatalogSnapshot.read(connection, List.of());
      return Stream.concat(REQUIRED_OWN_TABLES.stream(), OPTIONAL_OWN_TABLES.stream())
          .filter(catalog::exists)
          .toList();
    }
  }

  @Override
  protected void createOwnTables(SqlConnection connection) {
    super.createOwnTables(connection);
    new LeasesTable(connection).createIfMissing();
    PendingVersionsTable.createIfMissing(connection);
  }

  @Override
  protected LockedTable tryLockOnce(TableSpec table, Consumer<String> warnings) {
    LeasedConnection leased =
        LeasedConnection.open(
                pool(true), table.name(), trino.lease(), /* longestWait= */ trino.lease())
            .orElseThrow(() -> heldByAnother(table.name()));
    return TrinoTable.open(leased, table, config, trino, warnings);
  }

  @Override
  public Set<String> commitIdle(List<IdleCommit> commits) {
    return IdleCommits.inBatches(commits, IdleCommits.TABLES_PER_BATCH, this::commitIdleBatch);
  }

  /**
   * Takes no leases, which would cost two writes for each table. A checkpoint is replaced only if
   * it is unchanged. A run that takes the lease meanwhile may overwrite it. That is safe, as its
   * checkpoint covers only rows that it has committed.
   */
  private Set<String> commitIdleBatch(List<IdleCommit> batch) {
    Map<String, IdleCommit> idle = new TreeMap<>();
    batch.stream()
        .filter(commit -> !isDueForCompaction(commit.table()))
        .forEach(commit -> idle.put(commit.table(), commit));
    try (SqlConnection connection = pool(true).connection()) {
      new LeasesTable(connection).notFree(idle.keySet()).forEach(idle::remove);
      IdleCommits.removeThoseWithWork(connection, idle);
      List<String> withHistory =
          idle.values().stream()
              .filter(commit -> commit.before().tableState().history().isCaughtUp())
              .map(IdleCommit::table)
              .toList();
      PendingVersionsTable.withRows(connection, withHistory).forEach(idle::remove);

      List<CheckpointTable.Advance> advances =
          idle.values().stream()
              .map(
                  commit ->
                      new CheckpointTable.Advance(
                          commit.table(), commit.before(), commit.completion().checkpoint()))
              .toList();
      idle.keySet().retainAll(new CheckpointTable(connection).advanceIfUnchanged(advances));
      if (!idle.isEmpty()) {
        new RunsTable(connection)
            .record(
                idle.values().stream().map(commit -> commit.completion().run()).toList(),
                config.keepRuns());
      }
    }
    return idle.keySet();
  }

  @Override
  public boolean isDueForCompaction(String table) {
    return compactor.isDue(table);
  }

  @Override
  public void compact(TableSpec table, Consumer<String> warnings) {
    compactor.compactWithVersions(pool(true), table, warnings);
  }

  @Override
  public String whereOldValuesRemain() {
    return "The old values stay in the tables' snapshots until compaction expires those, by"
        + " target.compactEvery and target.keepSnapshots.";
  }

  @Override
  public Readiness testPrivileges() {
    try (SqlConnection connection = pool(false).connection()) {
      return new TrinoCheck(connection, trino).run();
    }
  }
}
