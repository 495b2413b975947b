package io.sfmirror.database.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the DDL against the limits that Microsoft documents, none of which Babelfish enforces. The
 * DDL is that of a dry run with SQL Server's types and templates. H2 only answers that no table
 * exists yet.
 */
class SqlServerLimitsTest extends ScenarioTest {
  private static final Pattern NAME = Pattern.compile("\"([^\"]+)\"");
  private static final Pattern COLUMN =
      Pattern.compile("(?m)^  \"([^\"]+)\" (\\w+(?:\\([^)]+\\))?)");
  private static final Map<String, Integer> FIXED_BYTES =
      Map.of(
          "BIT", 1, "BIGINT", 8, "DECIMAL(38,16)", 17, "DATE", 3, "DATETIME2(3)", 7, "TIME(3)", 4);
  // What stays in the row of a text that has moved out of it.
  private static final int POINTER = 24;
  // For READ_COMMITTED_SNAPSHOT.
  private static final int ROW_VERSION = 14;

  // By table and then by column.
  private final Map<String, Map<String, String>> types = new HashMap<>();

  @Override
  protected TestDatabase database() {
    return TestDatabase.h2();
  }

  private List<String> ddlOfAllObjects() throws IOException {
    Path templates = Path.of("ddl-templates", "sqlserver");
    // The common keys come first, to undo those of H2.
    s.overrideDialect(
        Files.readString(Path.of("ddl-templates", "common", "dialect.properties")),
        Files.readString(templates.resolve("dialect.properties")));
    for (String file : List.of("create-table.sql", "create-view.sql", "create-index.sql")) {
      s.write("templates/" + file, Files.readString(templates.resolve(file)));
    }
    s.top.put("objects", "'*'");
    s.defaults.putAll(Map.of("history", "true", "deletes", "flag", "indexes", "lookups"));
    List<String> statements = new ArrayList<>();
    for (JsonNode ofObject :
        s.json("init", "--dry-run").exits(Exit.OK).json().findValues("statements")) {
      ofObject.forEach(statement -> statements.add(statement.asText()));
    }
    return statements;
  }

  @Test
  void everyRecordedDescribe() throws IOException {
    List<String> files = Recorded.list("describe");
    for (String file : files) {
      // Several files describe one object, and one was saved without its Id.
      ObjectNode describe = (ObjectNode) Recorded.json(file);
      OrgObject object =
          s.org.define(
              describe.put("name", file.replaceAll("describe/|\\.json", "").replace('-', '_')));
      if (object.fields().stream().noneMatch(field -> field.path("name").asText().equals("Id"))) {
        object.putField(Describes.field("Id:id"));
      }
    }

    ddlOfAllObjects().forEach(this::assertWithinLimits);

    assertThat(types).as("a table and its versions for each").hasSize(2 * files.size());
  }

  @ParameterizedTest
  @CsvSource({
    "string:255, 900, 2",
    "textarea:32000, 900, 2",
    "reference, 900, 2",
    "currency, 900, 2",
    "int, 900, 2",
    "datetime, 1000, 2",
    "boolean, 1010, 2",
    "boolean, 1015, 1",
    "string:80, 1100, 0"
  })
  void aWideObject(String type, int fields, int views) throws IOException {
    String longName = "Long".repeat(40);
    s.accounts(
        IntStream.range(0, fields)
            .mapToObj(i -> longName + i + "__c:" + type)
            .toArray(String[]::new));

    List<String> statements = ddlOfAllObjects();

    statements.forEach(this::assertWithinLimits);
    assertThat(types).containsKeys("sf_account__part2", "sf_account_versions__part2");
    assertThat(statements).filteredOn(sql -> sql.startsWith("CREATE OR ALTER VIEW")).hasSize(views);
  }

  @Test
  void sfmirrorsOwnTables() throws ReflectiveOperationException {
    Sql sql = WithoutServer.sql(s);
    List<Field> declared =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.sfmirror")
                .stream()
                .flatMap(type -> type.getFields().stream())
                .filter(field -> field.getRawType().isEquivalentTo(StateTable.class))
                .map(field -> field.reflect())
                .filter(field -> Modifier.isStatic(field.getModifiers()))
                .toList();

    for (Field field : declared) {
      field.setAccessible(true);
      ((StateTable<?>) field.get(null)).createStatements(sql).forEach(this::assertWithinLimits);
    }

    assertThat(types)
        .containsKeys("sfmirror_checkpoints", "sfmirror_file_queue", "sfmirror_erasures");
  }

  private static List<String> namesIn(String sql) {
    return NAME.matcher(sql).results().map(name -> name.group(1)).toList();
  }

  private void assertWithinLimits(String sql) {
    List<String> names = namesIn(sql);
    assertThat(names).allMatch(name -> name.length() <= 128);
    if (sql.startsWith("CREATE TABLE")) {
      assertTable(names.get(1), sql);
    } else if (sql.startsWith("CREATE INDEX")) {
      assertThat(keyBytes(names.get(2), names.subList(3, names.size())))
          .as(sql)
          .isLessThanOrEqualTo(1700);
    } else if (sql.startsWith("CREATE OR ALTER VIEW")) {
      assertThat(sql.lines().filter(line -> line.contains(" AS \"")).count()).isBetween(2L, 1024L);
    }
  }

  private void assertTable(String table, String sql) {
    Map<String, String> columns = new LinkedHashMap<>();
    for (MatchResult column : COLUMN.matcher(sql).results().toList()) {
      columns.put(column.group(1), column.group(2));
    }
    types.put(table, columns);
    List<String> key = namesIn(sql.substring(sql.indexOf("PRIMARY KEY")));
    // The header, the count of columns, their bits for null, and the count of the variable ones.
    int row = 4 + 2 + (columns.size() + 7) / 8 + 2 + ROW_VERSION;
    for (Map.Entry<String, String> column : columns.entrySet()) {
      int bytes = mostBytes(column.getValue());
      boolean isText = !FIXED_BYTES.containsKey(column.getValue());
      // Each text has an offset of two bytes. A key never moves out of the row.
      row +=
          isText ? 2 + (key.contains(column.getKey()) ? bytes : Math.min(bytes, POINTER)) : bytes;
    }
    assertThat(columns.size()).as("columns of %s", table).isBetween(2, 1024);
    assertThat(row).as("bytes of a row of %s", table).isLessThanOrEqualTo(8060);
    assertThat(keyBytes(table, key)).as("bytes of the key of %s", table).isLessThanOrEqualTo(900);
  }

  private long keyBytes(String table, List<String> columns) {
    return columns.stream().mapToLong(column -> mostBytes(types.get(table).get(column))).sum();
  }

  private static int mostBytes(String type) {
    if (FIXED_BYTES.containsKey(type)) {
      return FIXED_BYTES.get(type);
    }
    if (type.equals("NVARCHAR(MAX)")) {
      return Integer.MAX_VALUE;
    }
    assertThat(type).matches("NVARCHAR\\(\\d+\\)");
    int length = Integer.parseInt(type.replaceAll("\\D", ""));
    assertThat(length).isBetween(1, 4000);
    return 2 * length;
  }
}
