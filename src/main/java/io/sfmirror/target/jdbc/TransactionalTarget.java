package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.target.jdbc.state.LostSessions;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A database with transactions, primary keys, and locks that end with their connections. */
public final class TransactionalTarget extends JdbcTarget {
  private final LostSessions lostSessions = new LostSessions();

  public TransactionalTarget(Config config) {
    super(config);
  }

  @Override
  protected LockedTable tryLockOnce(TableSpec table, Consumer<String> warnings) {
    ConnectionPool open = pool(true);
    SqlConnection connection = open.connection();
    Locks locks = new Locks(open, connection, lostSessions);
    try {
      if (!locks.tryLock(table.name())) {
        throw heldByAnother(table.name());
      }
      FailureCauses.addTo(connection, open, table.name());
      return new TransactionalTable(open, connection, locks, table, config, warnings);
    } catch (RuntimeException e) {
      locks.close();
      throw e;
    }
  }

  @Override
  public Set<String> commitIdle(List<IdleCommit> commits) {
    return new IdleCommitWriter(pool(true), lostSessions, config.keepRuns()).commit(commits);
  }

  @Override
  public Readiness testPrivileges() {
    ConnectionPool open = pool(false);
    if (open.isStandIn()) {
      ConnectionPool.requireWritableFolder(
          requireNonNull(open.sql().dialect().file(config.target().url().reveal())));
      return Readiness.FILE_MISSING;
    }
    return new DatabaseCheck(open).run();
  }
}
