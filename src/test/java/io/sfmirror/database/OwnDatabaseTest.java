package io.sfmirror.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.Template;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Overriding templates, and adding a database through them. */
class OwnDatabaseTest extends ScenarioTest {
  @Test
  void theUrlOfTheH2SampleIsTheTestedOneAndSurvivesAnInterrupt() throws Exception {
    TestDatabase h2 = TestDatabase.h2();
    assertThat(Files.readString(Path.of("sample-config/h2.yaml")))
        .contains(h2.url(folder).replace(folder.resolve("salesforce").toString(), "~/crm"));

    try (Connection connection = h2.connect(folder);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (id INT)");
      Thread.currentThread().interrupt();
      try {
        statement.execute("INSERT INTO t VALUES (1)");
      } finally {
        Thread.interrupted();
      }
      assertThat(statement.executeUpdate("DELETE FROM t")).isEqualTo(1);
    }
  }

  @Test
  void aSingleStatementIsOverridden() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.target.put("templates", "mine");
    s.write(
        "mine/comment-table.sql",
        "\uFEFF-- Ours\r\nCOMMENT ON TABLE {{table}} IS 'Owned by the data team';\r\n");
    s.load();
    s.assertMirrored(accounts);
    assertThat(s.db.value("SELECT comment FROM duckdb_tables() WHERE table_name = 'sf_account'"))
        .isEqualTo("Owned by the data team");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          merg.sql | SELECT 1 | Did you mean merge.sql?
          merge-before-15.sql | SELECT 1 | overrides nothing
          merge.sql | MERGE INTO {{tabel}} | Did you mean table?
          merge.sql | {{#columns}} | not a valid template
          dialect.properties | type.txt=CLOB | Did you mean type.text?
          """)
  void aMistakeInATemplateIsFoundBeforeAnythingChanges(String file, String text, String words) {
    s.accounts();
    s.target.put("templates", "mine");
    s.write("mine/" + file, text);
    s.run("init").fails(Exit.USAGE, file, words);
    assertThat(folder.resolve("salesforce.duckdb")).doesNotExist();
  }

  @Test
  void aDriverComesFromItsOwnJar() throws Exception {
    try (Scenario on = new Scenario(TestDatabase.h2(), folder)) {
      OrgObject accounts = on.accounts();
      on.insert(accounts, 2);
      on.target.put("driver", "absent.jar");
      on.run("init").fails(Exit.USAGE, "absent.jar", "JDBC driver");
      on.target.put(
          "driver",
          Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI())
              .toString());
      on.load();
      on.assertMirrored(accounts);
    }
  }

  @Test
  void theDocsListEveryTemplateWithItsVariables() throws IOException {
    List<String> rows = Files.readAllLines(Path.of("ddl-templates/README.md"));
    for (Template template : Template.values()) {
      String variables =
          template.variables().stream().map(name -> "`" + name + "`").collect(joining(" "));
      assertThat(rows)
          .as(template.file())
          .anyMatch(
              row ->
                  row.startsWith("| `" + template.file() + "` |")
                      && row.endsWith("| " + variables + " |"));
    }
  }

  @Test
  void lookUpsOfOneTableAreRefusedUnlessTheCatalogIsReadTableByTable() {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 2);
    s.target.put("templates", "mine");
    String where = " WHERE table_schema = {{schemaName}} AND table_name = {{tableName}}";
    s.write(
        "mine/find-columns.sql",
        "SELECT column_name, data_type, NULL, numeric_precision, numeric_scale, NULL, is_nullable,"
            + " NULL FROM information_schema.columns"
            + where);
    assertThat(s.run("init").exits(Exit.USAGE).err()).contains("{{#tables}}", "catalog.batch=0");
    s.write("mine/find-table.sql", "SELECT table_type FROM information_schema.tables" + where);
    assertThat(s.run("init").exits(Exit.USAGE).err())
        .contains("list-tables.sql", "catalog.batch=0");

    s.write("mine/dialect.properties", "catalog.batch=0");
    s.load();

    assertThat(s.sync("--verbose").statements())
        .anyMatch(sql -> sql.contains("information_schema.columns"))
        .noneMatch(sql -> sql.matches(".*(duckdb_tables|DESCRIBE).*"));
    assertThat(s.sync("--verbose").err()).contains("Account: committed, with nothing to read");
    s.assertMirrored(accounts);
  }
}
