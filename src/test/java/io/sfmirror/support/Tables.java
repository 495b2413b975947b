package io.sfmirror.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.TestDatabase.Kind;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * A user's view of the target, through plain JDBC. In SQL, {@code {name}} is a table of the test's
 * schema.
 */
public final class Tables {
  private final TestDatabase database;
  private final Path folder;
  private final String schema;
  // Logging in to a server takes longer than most queries, so connections for reading are kept.
  private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

  private Connection keptOpen;

  Tables(TestDatabase database, Path folder, String schema) {
    this.database = database;
    this.folder = folder;
    this.schema = schema;
  }

  /**
   * Keeps a database that is a file open between commands. Opening it, and writing it out on
   * closing, would otherwise take as long as a small sync.
   */
  synchronized void keepFileOpen() {
    if (database.url() == null && keptOpen == null) {
      try {
        keptOpen = connect();
        if (database.is(Kind.DUCKDB)) {
          // For a few rows, handing work to other threads costs more than the work.
          execute("SET threads = 1");
        }
      } catch (SQLException e) {
        throw new AssertionError(e);
      }
    }
  }

  /** Closes a database that is a file, so that it is complete and another process can open it. */
  synchronized void closeFile() {
    try (Connection closed = keptOpen) {
      keptOpen = null;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public Connection connect() throws SQLException {
    return database.connect(folder);
  }

  /** Qualifies {@code {table}} and quotes {@code [column]}. */
  public String expand(String sql) {
    String expanded =
        sql.replaceAll("\\{([\\w$]+)}", "\"" + schema + "\".\"$1\"")
            .replaceAll("\\[(\\w+)]", "\"$1\"");
    return database.is(Kind.SQLSERVER) ? SqlServerSql.of(expanded) : expanded;
  }

  public void execute(String... statements) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(expand(sql));
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public void createSchema() {
    execute("CREATE SCHEMA IF NOT EXISTS \"" + schema + "\"");
  }

  /** Closes the kept connections, and drops the schema. */
  void close() {
    if (keptOpen != null && database.is(Kind.DUCKDB)) {
      // The file is about to be deleted.
      execute("PRAGMA disable_checkpoint_on_shutdown");
    }
    closeFile();
    try {
      for (Connection connection : idle) {
        connection.close();
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    if (database.is(Kind.SQLSERVER)) {
      emptySchema();
    }
    if (database.url() != null) {
      execute(
          "DROP SCHEMA IF EXISTS \"" + schema + "\"" + (database.is(Kind.MYSQL) ? "" : " CASCADE"));
    }
  }

  /**
   * SQL Server drops only an empty schema. The newest go first, as they may refer to the others.
   */
  private void emptySchema() {
    String objects =
        "SELECT CONCAT('DROP ', CASE type WHEN 'V' THEN 'VIEW ' ELSE 'TABLE ' END, '%s.',"
            + " QUOTENAME(name)) FROM sys.objects WHERE type IN ('U', 'V') AND schema_id ="
            + " SCHEMA_ID('%1$s') ORDER BY type DESC, object_id DESC";
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (List<String> drop : rows(connection, objects.formatted(schema))) {
        statement.execute(drop.get(0));
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public List<List<String>> rows(String sql) {
    try {
      if (database.url() == null) {
        // An idle connection would outlast closeFile.
        try (Connection connection = connect()) {
          return rows(connection, sql);
        }
      }
      Connection kept = idle.poll();
      if (kept != null && !kept.isValid(0)) {
        kept.close();
      }
      Connection connection = kept == null || kept.isClosed() ? connect() : kept;
      try {
        return rows(connection, sql);
      } finally {
        idle.add(connection);
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private List<List<String>> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(expand(sql))) {
      List<List<String>> rows = new ArrayList<>();
      int columns = result.getMetaData().getColumnCount();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= columns; i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  public List<String> column(String sql) {
    return rows(sql).stream().map(row -> row.get(0)).toList();
  }

  public String value(String sql) {
    List<String> values = column(sql);
    assertThat(values).hasSize(1);
    return values.get(0);
  }

  public String value(String table, String column, String id) {
    return value("SELECT [" + column + "] FROM {" + table + "} WHERE [id] = '" + id + "'");
  }

  public long count(String from) {
    return Long.parseLong(value("SELECT COUNT(*) FROM " + from));
  }

  public List<String> ids(String table) {
    return column("SELECT [id] FROM {" + table + "}");
  }

  public List<String> names() {
    return column(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = '" + schema + "'");
  }

  /** The name of the only work table with this beginning. On Trino, a random ending follows. */
  public String workTable(String name) {
    List<String> found =
        names().stream().filter(table -> table.matches(name + "(__[0-9a-f]{8})?")).toList();
    assertThat(found).hasSize(1);
    return found.get(0);
  }

  public List<String> columns(String table) {
    return column("SELECT column_name" + columnsOf(table) + " ORDER BY ordinal_position");
  }

  public String comment(String table, String column) {
    if (database.is(Kind.SQLSERVER)) {
      return value(
          "SELECT CAST(value AS NVARCHAR(4000)) FROM fn_listextendedproperty('MS_Description', 'SCHEMA', '%s', 'TABLE', '%s', 'COLUMN', '%s')"
              .formatted(schema, table, column));
    }
    try (Connection connection = connect();
        ResultSet found =
            connection
                .getMetaData()
                .getColumns(database.is(Kind.MYSQL) ? schema : null, schema, table, column)) {
      found.next();
      return found.getString("REMARKS");
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public String type(String table, String column) {
    return value("SELECT data_type" + columnsOf(table) + " AND column_name = '" + column + "'")
        .toLowerCase(Locale.ROOT);
  }

  public String columnsOf(String table) {
    return " FROM information_schema.columns WHERE table_schema = '"
        + schema
        + "' AND table_name = '"
        + table
        + "'";
  }

  /**
   * Every value of every table in the schema, sfmirror's own included, each after its table's name.
   */
  public String everything() {
    return names().stream()
        .flatMap(
            table -> rows("SELECT * FROM {" + table + "}").stream().map(row -> table + ": " + row))
        .collect(joining("\n"));
  }

  /** The columns of the table's indexes, apart from its key. */
  public List<String> indexedColumns(String table) {
    return indexes(table, "COLUMN_NAME").stream().filter(column -> !column.equals("id")).toList();
  }

  /** The names of the table's indexes that sfmirror made. */
  public List<String> ownIndexes(String table) {
    return indexes(table, "INDEX_NAME").stream()
        .filter(name -> name.startsWith(table + "__"))
        .distinct()
        .sorted()
        .toList();
  }

  private List<String> indexes(String table, String attribute) {
    List<String> found = new ArrayList<>();
    boolean mysql = database.is(Kind.MYSQL);
    try (Connection connection = connect();
        ResultSet index =
            connection
                .getMetaData()
                .getIndexInfo(mysql ? schema : null, mysql ? null : schema, table, false, true)) {
      while (index.next()) {
        // SQL Server has a row for the table itself.
        if (index.getString("INDEX_NAME") != null) {
          found.add(index.getString(attribute));
        }
      }
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    return found;
  }

  /** Compares every value of every live row, without any of sfmirror's own code. */
  public void assertEqual(
      String table, OrgObject object, Predicate<Map<String, String>> wanted, String where) {
    List<JsonNode> fields =
        object.fields().stream()
            .filter(field -> !field.path("type").asText().matches("address|location|base64"))
            .toList();
    String columns = fields.stream().map(this::asText).collect(joining(", "));
    Map<String, Map<String, String>> actual = new TreeMap<>();
    for (List<String> row : rows("SELECT " + columns + " FROM {" + table + "} " + where)) {
      Map<String, String> values = normalize(fields, row::get);
      assertThat(actual.put(values.get("Id"), values)).as("a second row for one Id").isNull();
    }
    List<Map<String, String>> live =
        object.rows().stream()
            .filter(row -> !"true".equals(row.get("IsDeleted")))
            .filter(wanted)
            .toList();
    assertThat(List.copyOf(actual.keySet()))
        .as("Ids of %s", table)
        .isEqualTo(live.stream().map(row -> row.get("Id")).toList());
    for (Map<String, String> row : live) {
      Map<String, String> expected =
          normalize(fields, i -> row.get(fields.get(i).path("name").asText()));
      if (!expected.equals(actual.get(row.get("Id")))) {
        assertThat(actual.get(row.get("Id")))
            .as("row %s", row.get("Id"))
            .containsExactlyInAnyOrderEntriesOf(expected);
      }
    }
  }

  private String asText(JsonNode field) {
    String column = "[" + field.path("name").asText().toLowerCase(Locale.ROOT) + "]";
    boolean temporal = field.path("type").asText().matches("date|datetime|time");
    return temporal ? asText(column) : column;
  }

  /** So that no driver converts a time on the way. */
  public String asText(String column) {
    if (database.is(Kind.SQLSERVER)) {
      return "CAST(" + column + " AS VARCHAR(100))";
    }
    return "CAST(" + column + " AS " + (database.is(Kind.MYSQL) ? "CHAR" : "VARCHAR") + ")";
  }

  private static Map<String, String> normalize(List<JsonNode> fields, IntFunction<String> values) {
    Map<String, String> row = new TreeMap<>();
    for (int i = 0; i < fields.size(); i++) {
      String value = values.apply(i);
      if (value != null) {
        row.put(
            fields.get(i).path("name").asText(),
            normalize(fields.get(i).path("type").asText(), value));
      }
    }
    return row;
  }

  private static String normalize(String type, String value) {
    return switch (type) {
      case "boolean" -> String.valueOf(value.matches("(?i)t|true|1"));
      case "int", "long", "double", "currency", "percent" ->
          new BigDecimal(value).stripTrailingZeros().toPlainString();
      case "datetime" ->
          LocalDateTime.parse(value.replaceFirst("(Z|\\+00| UTC)$", "").replace(' ', 'T'))
              .toString();
      case "time" -> LocalTime.parse(value.replace("Z", "")).toString();
      default -> value;
    };
  }
}
