package io.sfmirror.database.lock;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Locks that end with their connections. The key {@code lock} in dialect.properties chooses their
 * kind.
 *
 * <p>A session's lock is held by the connection that merges, so it cannot be lost unnoticed.
 */
public final class ConnectionLocking implements Locking {
  private final ConnectionPool pool;
  private final LostSessions lostSessions = new LostSessions();

  public ConnectionLocking(ConnectionPool pool) {
    this.pool = pool;
  }

  @Override
  public Optional<Lock> tryLock(String name) {
    HeldLocks locks = new HeldLocks(pool, pool.connection(), lostSessions);
    boolean isTaken = false;
    try {
      isTaken = locks.tryLock(name);
      return isTaken ? Optional.of(locks) : Optional.empty();
    } finally {
      if (!isTaken) {
        locks.close();
      }
    }
  }

  @Override
  public int mostTablesAtOnce() {
    return HeldLocks.areRowLocks(pool.sql()) ? 1 : Locking.super.mostTablesAtOnce();
  }

  /** Each table costs a lock and an unlock, and all share the rest. */
  @Override
  public Set<String> advanceIfFree(
      List<CheckpointTable.Advance> advances,
      CheckpointCodec codec,
      BiConsumer<SqlConnection, Set<String>> alongWith) {
    SqlConnection connection = pool.connection();
    try (HeldLocks locks = new HeldLocks(pool, connection, lostSessions)) {
      CheckpointTable checkpoints = new CheckpointTable(connection, codec);
      List<CheckpointTable.Advance> free =
          checkpoints.unchangedAmong(
              advances.stream().filter(advance -> locks.tryLock(advance.table())).toList());
      Set<String> tables = free.stream().map(CheckpointTable.Advance::table).collect(toSet());
      if (!free.isEmpty()) {
        connection.atomically(
            () -> {
              checkpoints.advance(free);
              alongWith.accept(connection, tables);
            });
      }
      return tables;
    }
  }
}
