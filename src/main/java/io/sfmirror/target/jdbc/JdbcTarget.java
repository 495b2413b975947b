package io.sfmirror.target.jdbc;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.Follower;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.RunRecord.RunId;
import io.sfmirror.target.StoredErasures;
import io.sfmirror.target.StoredProblems;
import io.sfmirror.target.Target;
import io.sfmirror.target.jdbc.merge.JdbcVersions;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.DescribesTable;
import io.sfmirror.target.jdbc.state.ErasureLog;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.EventsTable;
import io.sfmirror.target.jdbc.state.FieldsTables;
import io.sfmirror.target.jdbc.state.ProblemList;
import io.sfmirror.target.jdbc.state.ProblemsTables;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import io.sfmirror.target.jdbc.state.VerificationsTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What all databases that are reached through JDBC have in common: a pool, and sfmirror's own
 * tables.
 */
public abstract class JdbcTarget implements Target {
  private static final int FILE_RETRIES = 3;
  private static final int FAILURES_PER_COMMIT = 50;

  protected final Config config;
  private final Object verifying = new Object();
  private volatile @Nullable ConnectionPool pool;

  protected JdbcTarget(Config config) {
    this.config = config;
  }

  /** Unless {@code mayCreate}, a missing database file stays missing. */
  protected synchronized ConnectionPool pool(boolean mayCreate) {
    ConnectionPool open = pool;
    if (open == null || (mayCreate && open.isStandIn())) {
      close();
      // A reader, or status, may have the database file open for a moment.
      open =
          new Retries(Math.min(FILE_RETRIES, config.retries().times()), config.retries().delay())
              .run(
                  "Opening the database",
                  failure -> failure.code() == Code.FILE_IN_USE,
                  () -> openPool(mayCreate));
      pool = open;
    }
    return open;
  }

  protected ConnectionPool openPool(boolean mayCreate) {
    return ConnectionPool.open(config.target(), config.parallelism(), mayCreate);
  }

  @Override
  public Names names() {
    return pool(false).sql().names();
  }

  @Override
  public Inspector inspect() {
    ConnectionPool open = pool(false);
    return new JdbcInspector(open, open.connection());
  }

  @Override
  public void prepare() {
    ConnectionPool open = pool(true);
    config
        .retries()
        .run(
            "Preparing the schema",
            Failure::isTransient,
            () -> {
              try (SqlConnection connection = open.connection()) {
                List<String> schema = new JdbcInspector(open, connection).schemaStatements();
                if (!schema.isEmpty()) {
                  DatabaseCheck.requireMayCreateSchema(connection);
                }
                StateTable.unlessCreatedMeanwhile(
                    () -> connection.execute(schema), new Catalog(connection)::hasSchema);
                createOwnTables(connection);
                return true;
              }
            });
  }

  protected void createOwnTables(SqlConnection connection) {
    new OwnedTables(connection).createIfMissing();
    RejectsTable.createIfMissing(connection);
    new RunsTable(connection).createIfMissing();
    new CheckpointTable(connection).createIfMissing();
    new DescribesTable(connection).createIfMissing();
    new FieldsTables(connection).createIfMissing();
    ErasuresTable.createIfMissing(connection);
    new ProblemsTables(connection).createIfMissing();
    new ErasureLog(connection).createIfMissing();
  }

  @Override
  public LockedTable lock(TableSpec table, Consumer<String> warnings) {
    // A run that downloads a table's files takes its lock for a moment every few seconds, so that
    // lock is worth waiting for.
    return config
        .retries()
        .run(
            table.object(),
            failure -> failure.code() == Code.TABLE_LOCKED && !table.files().isEmpty(),
            () -> tryLockOnce(table, warnings));
  }

  /** Throws {@link #heldByAnother} if it cannot have the lock. */
  protected abstract LockedTable tryLockOnce(TableSpec table, Consumer<String> warnings);

  protected static Failure heldByAnother(String table) {
    return new Failure(
        Code.TABLE_LOCKED,
        "Another run holds the lock on " + table + ".",
        "The next run goes on once that one has ended.");
  }

  @Override
  public void saveDescribes(Map<String, StoredDescribe> describes) {
    try (SqlConnection connection = pool(true).connection()) {
      new DescribesTable(connection).save(describes);
    }
  }

  @Override
  public <T> T withErasures(Function<StoredErasures, T> work) {
    try (SqlConnection connection = pool(true).connection()) {
      return connection.transaction(() -> work.apply(new ErasureLog(connection)));
    }
  }

  @Override
  public List<Follower> followersOf(ReadOnlyTable view, @Nullable Checkpoint checkpoint) {
    ObjectTable table = (ObjectTable) view;
    // A locked table remembers the columns of its versions, and has to see any change to them.
    return Followers.of(
        table,
        table instanceof JdbcLockedTable locked ? locked.versions() : new JdbcVersions(table),
        checkpoint);
  }

  @Override
  public String whereOldValuesRemain() {
    return pool(false).isFile()
        ? "The old values stay in the database file's unused space until you run: sfmirror"
            + " rewrite-file"
        : "The old values stay in the database's backups and logs, and in its files until it reuses"
            + " that space.";
  }

  @Override
  public Path rewriteFile() {
    return new FileRewrite(pool(false)).run(this::close);
  }

  @Override
  public void recordRuns(List<RunRecord> runs) {
    try (SqlConnection connection = pool(false).connection()) {
      RunsTable history = new RunsTable(connection);
      if (history.upgradeIfExists()) {
        Batches.of(runs, FAILURES_PER_COMMIT)
            .forEach(
                batch -> connection.atomically(() -> history.record(batch, config.keepRuns())));
      }
    }
  }

  @Override
  public <T> T withProblems(String table, Function<StoredProblems, T> work) {
    try (SqlConnection connection = pool(true).connection()) {
      return work.apply(new ProblemList(connection, table));
    }
  }

  @Override
  public void recordVerification(RunId run, VerifyResult result) {
    // One at a time, as the first may have to create the table.
    synchronized (verifying) {
      try (SqlConnection connection = pool(true).connection()) {
        new VerificationsTable(connection).record(run, result, config.keepRuns().all());
      }
    }
  }

  @Override
  public void saveEventStatuses(Map<String, EventStatus> statuses) {
    try (SqlConnection connection = pool(true).connection()) {
      new EventsTable(connection).save(statuses);
    }
  }

  @Override
  public void release() {
    ConnectionPool open = pool;
    if (open != null && open.isFile()) {
      close();
    }
  }

  @Override
  public void cancel() {
    ConnectionPool open = pool;
    if (open != null) {
      open.cancel();
    }
  }

  @Override
  public synchronized void close() {
    ConnectionPool open = pool;
    pool = null;
    if (open != null) {
      open.close();
    }
  }
}
