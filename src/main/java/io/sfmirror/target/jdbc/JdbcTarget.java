package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.RunRecord;
import io.sfmirror.target.Target;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.load.Loaders;
import io.sfmirror.target.jdbc.load.RowBatch;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.Layout;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import io.sfmirror.text.Hashes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A database that is reached through JDBC, and has transactions. */
public final class JdbcTarget implements Target {
  private static final int FILE_RETRIES = 3;

  private final Config config;
  private volatile @Nullable ConnectionPool pool;

  public JdbcTarget(Config config) {
    this.config = config;
  }

  /** Unless {@code mayCreate}, a missing database file stays missing. */
  private synchronized ConnectionPool pool(boolean mayCreate) {
    ConnectionPool open = pool;
    if (open == null || (mayCreate && open.isStandIn())) {
      close();
      // A reader, or status, may have the database file open for a moment.
      open =
          new Retries(Math.min(FILE_RETRIES, config.retries().times()), config.retries().delay())
              .run(
                  "Opening the database",
                  failure -> failure.code() == Code.FILE_IN_USE,
                  () -> ConnectionPool.open(config.target(), config.parallelism(), mayCreate));
      pool = open;
    }
    return open;
  }

  @Override
  public Names names() {
    return pool(false).sql().names();
  }

  @Override
  public Inspector inspect() {
    return new JdbcInspector(pool(false).connection());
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
                List<String> schema = new JdbcInspector(connection).schemaStatements();
                StateTable.unlessCreatedMeanwhile(
                    () -> connection.execute(schema), new Catalog(connection)::hasSchema);
                new OwnedTables(connection).createIfMissing();
                RejectsTable.createIfMissing(connection);
                new RunsTable(connection).createIfMissing();
                new CheckpointTable(connection).createIfMissing();
                return true;
              }
            });
  }

  @Override
  public LockedTable lock(TableSpec table, Consumer<String> warnings) {
    ConnectionPool open = pool(true);
    SqlConnection connection = open.connection();
    Locks locks = new Locks(open, connection);
    try {
      if (!locks.tryLock(table.name())) {
        throw new Failure(
            Code.TABLE_LOCKED,
            "Another run holds the lock on " + table.name() + ".",
            "The next run goes on once that one has ended.");
      }
      return new JdbcLockedTable(connection, locks, table, config.keepRuns(), warnings);
    } catch (RuntimeException e) {
      locks.close();
      throw e;
    }
  }

  @Override
  public void recordFailures(List<RunRecord> runs) {
    try (SqlConnection connection = pool(false).connection()) {
      RunsTable history = new RunsTable(connection);
      if (history.exists()) {
        runs.forEach(run -> history.record(run, config.keepRuns()));
      }
    }
  }

  @Override
  public Readiness testPrivileges() {
    ConnectionPool open = pool(false);
    if (open.isStandIn()) {
      ConnectionPool.requireWritableFolder(
          requireNonNull(open.sql().dialect().file(config.target().url().reveal())));
      return Readiness.FILE_MISSING;
    }
    try (SqlConnection connection = open.connection()) {
      if (!new Catalog(connection).hasSchema()) {
        return Readiness.SCHEMA_MISSING;
      }
      tryStatementsOnScratchTable(connection);
      return Readiness.READY;
    }
  }

  private static void tryStatementsOnScratchTable(SqlConnection connection) {
    Sql sql = connection.sql();
    Ddl ddl = new Ddl(sql);
    String name = "sfmirror_check_" + Hashes.hex(UUID.randomUUID().toString());
    Part scratch =
        new Part(name, List.of(new Column("id", sql.properties().widest(ValueKind.ID), "")));
    Column stamp = new Column("stamp", sql.properties().widest(ValueKind.DATETIME), "");
    connection.execute(ddl.createTable(scratch, "A test by sfmirror check", 1));
    try {
      RowBatch batch = Loaders.newBatch(sql.dialect(), scratch);
      batch.add(new String[] {"001000000000001AAA"}, new int[] {0});
      batch.write(connection);
      connection.execute(ddl.addColumn(name, stamp));
      connection.execute(
          ddl.createIndex(name, sql.names().derived(name, stamp.name()), List.of(stamp)));
      connection.execute(
          DSL.update(sql.table(name))
              .set(Map.of(Sql.column(stamp.name()), Sql.timestamp(Instant.EPOCH))));
      connection.execute(
          new Layout(name, List.of(scratch)).deleteStatements(sql, scratch.ids(connection)));
    } finally {
      connection.execute(ddl.dropTable(name));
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
