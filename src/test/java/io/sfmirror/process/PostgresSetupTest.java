package io.sfmirror.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sfmirror.support.Exit;
import io.sfmirror.support.ServerTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SQL for an administrator, run by one who is no superuser, as on every managed server. */
class PostgresSetupTest extends ServerTest {
  private String url;

  /** Roles belong to the whole server, so each gets this test's schema in its name. */
  private String role(String name) {
    return name + "_" + s.schema;
  }

  @BeforeEach
  void createAdministrator() {
    assumeFalse(isMySql(), "The guide is for PostgreSQL");
    url = database.url().replaceFirst("\\?.*", "");
    s.db.execute(
        "CREATE ROLE " + role("admin") + " LOGIN CREATEROLE PASSWORD 'a-password'",
        "GRANT CREATE ON DATABASE " + url.replaceFirst(".*/", "") + " TO " + role("admin"));
    s.target.putAll(Map.of("url", url, "user", role("sfmirror"), "password", "choose one"));
    s.insert(s.accounts(), 3);
  }

  @AfterEach
  void dropRoles() {
    for (String name :
        url == null ? List.<String>of() : List.of("ann", "analyst", "sfmirror", "admin")) {
      if (s.db.count("pg_roles WHERE rolname = '" + role(name) + "'") > 0) {
        s.db.execute("DROP OWNED BY " + role(name) + " CASCADE", "DROP ROLE " + role(name));
      }
    }
  }

  private void runAsAdministrator(String sql) throws SQLException {
    try (Connection admin = DriverManager.getConnection(url, role("admin"), "a-password");
        Statement statement = admin.createStatement()) {
      statement.execute(sql);
    }
  }

  @Test
  void theGuideGivesAnalystsTheTables() throws IOException, SQLException {
    String guide = Files.readString(Path.of("docs/jobs/first-replica.md"));
    runAsAdministrator(
        guide
            .split("```sql", 2)[1]
            .split("```", 2)[0]
            .replaceAll("\\b(sfmirror|analyst|ann)\\b", role("$1"))
            .replaceAll("\\bsalesforce\\b", s.schema));

    s.run("check").exits(Exit.OK);
    s.load();

    try (Connection ann = DriverManager.getConnection(url, role("ann"), "choose another");
        Statement statement = ann.createStatement();
        ResultSet rows = statement.executeQuery(s.db.expand("SELECT count(*) FROM {sf_account}"))) {
      rows.next();
      assertThat(rows.getInt(1)).isEqualTo(3);
    }
  }

  @Test
  void theSqlThatCheckPrintsCreatesTheSchema() throws SQLException {
    runAsAdministrator("CREATE ROLE " + role("sfmirror") + " LOGIN PASSWORD 'choose one'");
    String report = s.run("check").exits(Exit.DATABASE).out();

    runAsAdministrator(
        report.split("Have an administrator run: ", 2)[1].lines().findFirst().orElseThrow());

    s.run("check").exits(Exit.OK);
  }
}
