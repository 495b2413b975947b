package io.sfmirror.support;

import io.sfmirror.config.Config;
import io.sfmirror.database.Database;
import io.sfmirror.database.sql.ConnectionPool;

/** For tests of a database's parts below the commands. */
public final class Pools {
  private Pools() {}

  public static ConnectionPool open(Config config, Database database) {
    return ConnectionPool.open(config.target(), database, database::wrap, 1, /* mayCreate= */ true);
  }
}
