package io.sfmirror.support;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;

/** For tests that start a PostgreSQL of their own, to restart or configure it. */
public final class OwnPostgres {
  private OwnPostgres() {}

  public static TestDatabase of(EmbeddedPostgres server) {
    return new TestDatabase(
        TestDatabase.Kind.POSTGRESQL,
        "own",
        "jdbc:postgresql://127.0.0.1:" + server.getPort() + "/postgres",
        "postgres",
        "unused");
  }
}
