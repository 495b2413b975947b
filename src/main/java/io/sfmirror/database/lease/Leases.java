package io.sfmirror.database.lease;

import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.database.lock.Locking;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.text.Hashes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.slf4j.LoggerFactory;

/**
 * Locks by {@link Lease}. A database that has no locks of its own returns this from {@code
 * Database.locking}.
 */
public record Leases(ConnectionPool pool, Duration length, Fencing fencing) implements Locking {
  /** The state table that such a database has to list. */
  public static final StateTable<?> TABLE = LeasesTable.TABLE;

  /** What a database does so that a run which has lost its lease writes nothing more. */
  public interface Fencing {
    /**
     * Is called once the lease is taken, before any write under it.
     *
     * @param holdsLease selects a field from the lease's rows, of which there are none once it is
     *     lost
     * @param wasTakenOver whether the last holder died or failed, so that its statements may be
     *     running still
     */
    void guard(
        SqlConnection connection,
        String name,
        Function<Field<Boolean>, Select<Record1<Boolean>>> holdsLease,
        boolean wasTakenOver);
  }

  /**
   * Waits, for up to the length of a lease, until a holder on another machine has shown whether it
   * is alive.
   */
  @Override
  public Optional<Lock> tryLock(String name) {
    return tryLock(name, length);
  }

  public Optional<Lock> tryLock(String name, Duration longestWait) {
    return Lease.take(pool, name, length, longestWait)
        .map(lease -> LeasedConnection.open(pool, name, lease, fencing));
  }

  /**
   * Takes no leases, which would cost two writes for each table. A checkpoint is replaced only if
   * it is unchanged. A run that takes the lease meanwhile may overwrite it. That is safe, as its
   * checkpoint covers only rows that it has committed.
   */
  @Override
  public Set<String> advanceIfFree(
      List<CheckpointTable.Advance> advances,
      CheckpointCodec codec,
      BiConsumer<SqlConnection, Set<String>> alongWith) {
    try (SqlConnection connection = pool.connection()) {
      List<String> held =
          new LeasesTable(connection)
              .notFree(advances.stream().map(CheckpointTable.Advance::table).toList());
      Set<String> advanced =
          new CheckpointTable(connection, codec)
              .advanceIfUnchanged(
                  advances.stream().filter(advance -> !held.contains(advance.table())).toList());
      if (!advanced.isEmpty()) {
        alongWith.accept(connection, advanced);
      }
      return advanced;
    }
  }

  /** A lease, and the connection whose writes it guards. */
  private record LeasedConnection(SqlConnection connection, Lease lease) implements Lock {
    /** Gives the lease back if it fails. */
    static LeasedConnection open(
        ConnectionPool pool, String name, Lease lease, Leases.Fencing fencing) {
      SqlConnection connection = null;
      try {
        connection = pool.connection();
        if (lease.needsCleanUp()) {
          LoggerFactory.getLogger(LeasedConnection.class).debug("Took over the lease on {}", name);
        }
        lease.guard(connection, fencing);
        return new LeasedConnection(connection, lease);
      } catch (RuntimeException e) {
        if (connection != null) {
          connection.close();
        }
        lease.release(/* finished= */ false);
        throw e;
      }
    }

    /**
     * The name is new each time, so it needs no lease, and no statement of an earlier holder can
     * touch that table.
     */
    @Override
    public String workTableName(TableSpec table) {
      return connection.sql().names().derived(table.workName(), Hashes.random());
    }

    @Override
    public boolean needsCleanUp() {
      return lease.needsCleanUp();
    }

    @Override
    public void setNeedsCleanUp(boolean needed) {
      lease.setNeedsCleanUp(needed);
    }

    @Override
    public void close() {
      boolean finished = connection.isUsable() && !connection.hasFailedWrite();
      connection.close();
      lease.release(finished);
    }
  }
}
