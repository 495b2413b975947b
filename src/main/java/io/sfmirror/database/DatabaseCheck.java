package io.sfmirror.database;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.lock.HeldLocks;
import io.sfmirror.database.lock.LostSessions;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.text.Hashes;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jooq.impl.DSL;

/** What {@code check} tries out on the database. It leaves nothing behind. */
final class DatabaseCheck {
  private static final String ID = "001000000000001AAA";

  private final Database database;
  private final ConnectionPool pool;
  private final Sql sql;
  private final String scratchName = "sfmirror_check_" + Hashes.hex(UUID.randomUUID().toString());

  DatabaseCheck(Database database, ConnectionPool pool) {
    this.database = database;
    this.pool = pool;
    this.sql = pool.sql();
  }

  Target.Readiness run() {
    // A row lock needs a row, so that kind is tried on the scratch table.
    if (!HeldLocks.areRowLocks(sql)) {
      requireWorkingLock();
    }
    try (SqlConnection connection = pool.connection()) {
      if (!new Catalog(connection).hasSchema()) {
        requireMayCreateSchema(connection);
        return Target.Readiness.SCHEMA_MISSING;
      }
      // Never committed, so that no replica or subscriber is sent rows of a table that it lacks.
      try {
        connection.runAndRollBack(() -> tryStatements(connection));
      } catch (DatabaseFailure e) {
        String hint =
            "If " + sql.schema() + " is not the schema you meant, name another in target.schema.";
        throw e.kind() == DatabaseFailure.Kind.ACCESS ? e.with(hint) : e;
      } finally {
        // Not every database can roll back a CREATE TABLE.
        if (connection.isUsable() && new Catalog(connection).exists(scratchName)) {
          connection.execute(new Ddl(sql).dropTable(scratchName));
        }
      }
      return Target.Readiness.READY;
    }
  }

  /** For a schema that does not exist. It stays so. */
  static void requireMayCreateSchema(SqlConnection connection) {
    Sql sql = connection.sql();
    Optional<String> forAdmin =
        connection.call(
            () -> sql.dialect().adminSqlForSchema(connection.jdbc(), sql.quotedSchema()));
    if (forAdmin.isPresent()) {
      throw new Failure(
          Code.DATABASE_ACCESS,
          "The user cannot see the schema " + sql.schema() + ", and may not create it.",
          "Have an administrator run: " + forAdmin.get());
    }
  }

  private void requireWorkingLock() {
    try (HeldLocks first = new HeldLocks(pool, pool.connection(), new LostSessions());
        HeldLocks second = new HeldLocks(pool, pool.connection(), new LostSessions())) {
      if (!first.tryLock(scratchName) || second.tryLock(scratchName)) {
        throw new Failure(
            Code.DATABASE_ACCESS,
            "The database's locks do not work: of two connections, exactly one must get a lock.",
            "Connect to one server directly, without a pooler or load balancer, and check any"
                + " lock.sql in target.templates.");
      }
    }
  }

  /** The DDL comes first, as on some databases it commits whatever went before. */
  private void tryStatements(SqlConnection connection) {
    Ddl ddl = new Ddl(sql);
    Column id = sql.newColumn("id", ValueKind.ID);
    Column stamp = sql.newColumn("stamp", ValueKind.DATETIME);
    connection.execute(
        ddl.createTable(new Part(scratchName, List.of(id)), "A test by sfmirror check", 1));
    connection.execute(ddl.addColumn(scratchName, stamp));
    if (sql.properties().indexesStamps()) {
      connection.execute(
          ddl.createIndex(
              scratchName, sql.names().derived(scratchName, stamp.name()), List.of(stamp)));
    }

    Part scratch = new Part(scratchName, List.of(id, stamp));
    RowBatch batch = database.loader().newBatch(scratch);
    batch.add(ID, null);
    batch.write(connection);
    if (HeldLocks.areRowLocks(sql)) {
      HeldLocks.selectForUpdate(connection, scratchName, id.name(), ID);
    }
    connection.execute(
        DSL.update(sql.table(scratchName))
            .set(Map.of(Sql.column(stamp.name()), sql.timestamp(Instant.EPOCH))));
    connection.execute(
        new Layout(scratchName, List.of(scratch)).deleteStatements(sql, scratch.ids(connection)));
  }
}
