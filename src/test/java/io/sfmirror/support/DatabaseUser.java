package io.sfmirror.support;

import io.sfmirror.support.TestDatabase.Kind;
import java.util.List;
import java.util.Map;

/** A new user on a server, without privileges. The scenario's commands connect as this user. */
public final class DatabaseUser implements AutoCloseable {
  private final Scenario scenario;
  private final boolean mysql;
  private final List<String> names;

  public DatabaseUser(Scenario scenario, TestDatabase database) {
    this.scenario = scenario;
    this.mysql = database.is(Kind.MYSQL);
    String name = scenario.schema;
    // MariaDB's anonymous user would win over '%' on loopback.
    this.names = mysql ? List.of(name + "@'%'", name + "@'localhost'") : List.of(name);
    execute("CREATE USER %s " + (mysql ? "IDENTIFIED BY" : "PASSWORD") + " 'a-password'");
    String url =
        database.url().replaceFirst("\\?.*", "") + (mysql ? "?allowPublicKeyRetrieval=true" : "");
    scenario.target.putAll(Map.of("url", url, "user", name, "password", "a-password"));
  }

  /** In the statement, %s stands for the user. */
  public void execute(String statement) {
    names.forEach(name -> scenario.db.execute(statement.formatted(name)));
  }

  /** On the scenario's schema. */
  public void grant(String privileges) {
    String schema = mysql ? scenario.schema + ".*" : "SCHEMA " + scenario.schema;
    execute("GRANT " + privileges + " ON " + schema + " TO %s");
  }

  @Override
  public void close() {
    if (!mysql) {
      execute("DROP OWNED BY %s CASCADE");
    }
    execute("DROP USER %s");
  }
}
