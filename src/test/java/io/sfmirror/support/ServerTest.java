package io.sfmirror.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Every test runs on every database that is a server. */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("io.sfmirror.support.TestDatabases#servers")
public abstract class ServerTest extends ScenarioTest {
  @Parameter protected TestDatabase database;

  @Override
  protected TestDatabase database() {
    return database;
  }

  protected boolean isMySql() {
    return database.is(TestDatabase.Kind.MYSQL);
  }

  /** Adds statements to the database's own session.sql, before or after it. */
  protected void aroundSessionSetUp(String before, String after) throws IOException {
    String dialect =
        database.label().startsWith("MariaDB") ? "mariadb" : isMySql() ? "mysql" : "postgresql";
    s.overrideDialect();
    s.write(
        "templates/session.sql",
        before
            + ";\n"
            + Files.readString(Path.of("ddl-templates", dialect, "session.sql"))
            + ";\n"
            + after);
  }
}
