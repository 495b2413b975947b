package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.config.Config;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.database.lock.Locking;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.database.state.DescribesTable;
import io.sfmirror.database.state.RunRecord;
import io.sfmirror.database.state.RunRecord.RunId;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.database.state.VerificationsTable;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.rows.Batches;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The database that holds the tables. It connects on first use, and is safe to share between
 * threads.
 */
public final class Target implements AutoCloseable {

  /** What {@link #testPrivileges} found, other than a refusal. */
  public enum Readiness {
    READY,
    SCHEMA_MISSING,
    FILE_MISSING
  }

  private static final int FILE_RETRIES = 3;
  // With the default delay, about two minutes. A paused database takes up to one to resume.
  private static final int START_RETRIES = 8;
  private static final int FAILURES_PER_COMMIT = 50;

  private final Config config;
  private final Database database;
  private final List<? extends FeatureStorage> features;
  private final CheckpointCodec codec;
  private final Object verifying = new Object();
  private volatile @Nullable ConnectionPool pool;
  private @Nullable Locking locking;

  public Target(Config config, Database database, List<? extends FeatureStorage> features) {
    this.config = config;
    this.database = database;
    this.features = features;
    this.codec =
        new CheckpointCodec(
            features.stream().flatMap(feature -> feature.sections().stream()).toList());
  }

  Config config() {
    return config;
  }

  Database database() {
    return database;
  }

  List<? extends FeatureStorage> features() {
    return features;
  }

  CheckpointCodec codec() {
    return codec;
  }

  /** Unless {@code mayCreate}, a missing database file stays missing. */
  synchronized ConnectionPool pool(boolean mayCreate) {
    ConnectionPool open = pool;
    if (open == null || (mayCreate && open.isStandIn())) {
      close();
      // A reader, or status, may have the database file open for a moment.
      open =
          new Retries(Math.min(FILE_RETRIES, config.retries().times()), config.retries().delay())
              .run(
                  "Opening the database",
                  failure -> failure.code() == Code.FILE_IN_USE,
                  () -> openOnceStarted(mayCreate));
      pool = open;
      locking = database.locking(open);
    }
    return open;
  }

  private ConnectionPool openOnceStarted(boolean mayCreate) {
    return new Retries(config.retries().times() == 0 ? 0 : START_RETRIES, config.retries().delay())
        .run(
            "Waiting for the database",
            failure ->
                failure instanceof DatabaseFailure refusal
                    && refusal.kind() == DatabaseFailure.Kind.STARTING,
            () -> open(mayCreate));
  }

  private ConnectionPool open(boolean mayCreate) {
    ConnectionPool opened =
        ConnectionPool.open(
            config.target(), database, database::wrap, config.parallelism(), mayCreate);
    try {
      Poolers.requireNone(opened);
      return opened;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private synchronized Locking locking() {
    pool(true);
    return requireNonNull(locking);
  }

  public Names names() {
    return pool(false).sql().names();
  }

  /** For looking without a lock. It creates nothing, not even a missing database file. */
  public Inspector inspect() {
    return new Inspector(this, pool(false));
  }

  /**
   * Creates the schema and sfmirror's own tables where they are missing. It comes before the first
   * {@link #lock}.
   */
  public void prepare() {
    ConnectionPool open = pool(true);
    StateTables tables = new StateTables(database, features);
    config
        .retries()
        .run(
            "Preparing the schema",
            Failure::isTransient,
            () -> withConnection(tables::createMissing))
        .ifPresent(present -> database.maintainStateTables(open, present));
  }

  /** For work on state tables that needs no table's lock. It comes after {@link #prepare}. */
  public <T> T withConnection(Function<SqlConnection, T> work) {
    try (SqlConnection connection = pool(true).connection()) {
      return work.apply(connection);
    }
  }

  /**
   * Takes the table's lock, whether or not the table exists. Throws TABLE_LOCKED if another run has
   * it: at once, or after the configured retries for a table with files. On return, no write of an
   * earlier holder can still commit.
   */
  public LockedTable lock(TableSpec table, Consumer<String> warnings) {
    // While a run downloads a table's files, it takes the lock for a moment every few seconds, so
    // that lock is worth waiting for.
    return config
        .retries()
        .run(
            table.object(),
            failure -> failure.code() == Code.TABLE_LOCKED && !table.addedColumns().isEmpty(),
            () -> tryLockOnce(table, warnings));
  }

  /** Closes the lock if it fails. */
  private LockedTable tryLockOnce(TableSpec table, Consumer<String> warnings) {
    Lock lock =
        locking()
            .tryLock(table.name())
            .orElseThrow(
                () ->
                    new Failure(
                        Code.TABLE_LOCKED,
                        "Another run holds the lock on " + table.name() + ".",
                        "The next run goes on once that one has ended."));
    try {
      FailureCauses.addTo(lock.connection(), pool(true), table.name());
      if (lock.needsCleanUp()) {
        new ObjectTable(this, table, new Catalog(lock.connection()))
            .withCopy()
            .forEach(database::cleanUp);
        lock.setNeedsCleanUp(false);
      }
      return new LockedTable(this, lock, table, warnings);
    } catch (RuntimeException e) {
      lock.close();
      throw e;
    }
  }

  /**
   * A lock for work that writes no table, and that two runs should not both do. Empty if another
   * run has it.
   */
  public Optional<Lock> tryLock(String name) {
    Optional<Lock> lock = locking().tryLock(name);
    lock.ifPresent(taken -> taken.setNeedsCleanUp(false));
    return lock;
  }

  /**
   * Stores the completions of tables in which no row changes, many at once, and returns the names
   * of those for which it did. It leaves out a table that another run has locked or has written
   * since. If it fails, it leaves out the rest.
   *
   * @param runs by table name, the entries for the run log
   */
  public Set<String> commitIdle(
      List<CheckpointTable.Advance> advances, Map<String, RunRecord> runs) {
    Set<String> committed = new HashSet<>();
    BiConsumer<SqlConnection, Set<String>> recordRuns =
        (connection, tables) ->
            new RunsTable(connection)
                .record(tables.stream().sorted().map(runs::get).toList(), config.keepRuns());
    try {
      for (List<CheckpointTable.Advance> batch :
          Batches.of(advances, locking().mostTablesAtOnce())) {
        committed.addAll(locking().advanceIfFree(batch, codec, recordRuns));
      }
    } catch (Failure e) {
      LoggerFactory.getLogger(Target.class)
          .debug("The remaining idle tables are committed one by one, after: {}", e.getMessage());
    }
    return committed;
  }

  /**
   * Whether the table's storage needs {@link #compact}, as far as the last {@link #prepare} could
   * tell. A database that tidies up by itself never does.
   */
  public boolean isDueForCompaction(String table) {
    return database.isDueForCompaction(table);
  }

  /** Changes no row. It takes the table's lock, and a failure is only a warning. */
  public void compact(TableSpec table, Consumer<String> warnings) {
    database.compact(
        pool(true),
        table.name(),
        connection ->
            new ObjectTable(this, table, new Catalog(connection))
                .withCopy()
                .map(rows -> rows.spec().name())
                .toList(),
        warnings);
  }

  /** Tries each kind of statement that a sync needs, and throws for the first that is refused. */
  public Readiness testPrivileges() {
    return database.check(pool(false));
  }

  /** What is known to go wrong with the server's release or settings, with the remedy. */
  public Optional<String> knownFault() {
    pool(false);
    return database.knownFault();
  }

  /** Keeps the describes, by table name, for {@link Inspector#describes}. */
  public void saveDescribes(Map<String, StoredDescribe> describes) {
    try (SqlConnection connection = pool(true).connection()) {
      new DescribesTable(connection).save(describes);
    }
  }

  /**
   * Where removed values live on in the database's own storage, and what removes them from there.
   */
  public String whereOldValuesRemain() {
    return database.whereOldValuesRemain();
  }

  /**
   * Replaces the database's file with a copy of its tables, and returns its path. Throws if the
   * database is no file.
   */
  public Path rewriteFile() {
    return database.rewriteFile(pool(false), this::close);
  }

  /**
   * Adds results that are part of no commit, such as failures, to the run log, if there is one yet.
   */
  public void recordRuns(List<RunRecord> runs) {
    try (SqlConnection connection = pool(false).connection()) {
      RunsTable runLog = new RunsTable(connection);
      if (runLog.upgradeIfExists()) {
        Batches.of(runs, FAILURES_PER_COMMIT)
            .forEach(batch -> connection.atomically(() -> runLog.record(batch, config.keepRuns())));
      }
    }
  }

  /** Works on a table's problems without its lock. It comes after {@link #prepare}. */
  public <T> T withProblems(String table, Function<ProblemList, T> work) {
    return withConnection(connection -> work.apply(new ProblemList(this, connection, table)));
  }

  /** Keeps the evidence of one table's comparison. */
  public void recordVerification(RunId run, VerifyResult result) {
    // One at a time, as the first may have to create the table.
    synchronized (verifying) {
      try (SqlConnection connection = pool(true).connection()) {
        new VerificationsTable(connection).record(run, result, config.keepRuns().all());
      }
    }
  }

  /**
   * Until the next use, lets go of a database file, which keeps other programs out, or of
   * connections that keep a database from pausing.
   */
  public void release() {
    ConnectionPool open = pool;
    if (open != null && (open.isFile() || database.disconnectsWhenIdle())) {
      close();
    }
  }

  /** Cancels running statements, from any thread. */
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
