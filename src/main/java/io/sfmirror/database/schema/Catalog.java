package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Asks the database what exists. */
public sealed class Catalog permits CatalogSnapshot {
  enum Relation {
    NONE,
    TABLE,
    VIEW
  }

  /** Statements that take an index out of the way and put it back. */
  public record BlockingIndex(String before, @Nullable String after) {}

  /** One column of an index. Its position counts from 1. */
  public record IndexColumn(String index, String name, int position, boolean isOfPrimaryKey) {}

  final SqlConnection connection;
  final Sql sql;

  public Catalog(SqlConnection connection) {
    this.connection = connection;
    this.sql = connection.sql();
  }

  public SqlConnection connection() {
    return connection;
  }

  public boolean hasSchema() {
    return !connection.query(Template.FIND_SCHEMA, aboutSchema(), row -> true).isEmpty();
  }

  Relation relation(String name) {
    return lookUp(Template.FIND_TABLE, List.of(name), Catalog::relation).stream()
        .findFirst()
        .orElse(Relation.NONE);
  }

  static Relation relation(ResultSet row) throws SQLException {
    return row.getString(1).contains("VIEW") ? Relation.VIEW : Relation.TABLE;
  }

  public boolean exists(String name) {
    return relation(name) != Relation.NONE;
  }

  /** None if there is no such table or view. */
  public List<Column> columns(String name) {
    return lookUp(Template.FIND_COLUMNS, List.of(name), this::column);
  }

  /**
   * On DuckDB, the only quick way to look for a table is to use it, which fails if it is missing.
   */
  <T> List<T> lookUp(Template template, List<String> tables, SqlConnection.RowReader<T> reader) {
    Map<String, Object> variables = about(tables.get(0));
    variables.put("tables", tables.stream().map(this::about).toList());
    try {
      return connection.query(template, variables, reader);
    } catch (DatabaseFailure e) {
      if (e.kind() != Kind.NO_SUCH_TABLE) {
        throw e;
      }
      return List.of();
    }
  }

  /** For a table or view of any schema. Throws if it cannot be read. */
  public List<String> columnNames(Table<?> table) {
    String text = sql.text(DSL.selectFrom(table).where(sql.never()));
    return connection.send(
        text,
        statement -> {
          try (ResultSet result = statement.executeQuery(text)) {
            List<String> names = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
              names.add(result.getMetaData().getColumnLabel(i));
            }
            return names;
          }
        });
  }

  Part part(String name) {
    List<Column> columns = columns(name);
    if (columns.isEmpty()) {
      throw new DatabaseFailure(Kind.ACCESS, new SQLException("the user may not read " + name));
    }
    return new Part(name, columns);
  }

  Column column(ResultSet row) throws SQLException {
    String name = row.getString(1);
    ColumnType type =
        sql.dialect()
            .columnType(
                row.getString(2),
                number(row, 3),
                (int) number(row, 4),
                (int) number(row, 5),
                (int) number(row, 6));
    return new Column(name, type, "", row.getString(7).equals("YES"), row.getString(8));
  }

  private static long number(ResultSet row, int column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? -1 : number;
  }

  /**
   * Whether the table has the key that sfmirror gives to its own. Where there are no keys, NOT NULL
   * on that column stands for it.
   */
  boolean hasKey(Part part) {
    return sql.dialect().hasKeys() ? !primaryKey(part.name()).isEmpty() : !part.key().nullable();
  }

  /** Empty where the dialect leaves this to the driver's metadata. */
  public Optional<List<IndexColumn>> indexColumns(String table) {
    return sql.render(Template.FIND_INDEX_COLUMNS, about(table)).stream()
        .findFirst()
        .map(
            query ->
                connection.query(
                    query,
                    Integer.MAX_VALUE,
                    row ->
                        new IndexColumn(
                            row.getString(1), row.getString(2), row.getInt(3), row.getBoolean(4))));
  }

  private Optional<List<String>> fromIndexColumns(
      String table, Predicate<IndexColumn> which, Function<IndexColumn, String> what) {
    return indexColumns(table).map(all -> all.stream().filter(which).map(what).toList());
  }

  List<String> primaryKey(String table) {
    return fromIndexColumns(table, IndexColumn::isOfPrimaryKey, IndexColumn::name)
        .orElseGet(
            () ->
                metadata(
                    (all, place) -> all.getPrimaryKeys(place.catalog(), place.schema(), table),
                    row -> row.getString("COLUMN_NAME")));
  }

  /** DuckDB's driver does not name an index's columns, so there ours are known by their names. */
  public boolean hasIndex(String table, String column) {
    return leadingColumns(table).stream().anyMatch(column::equalsIgnoreCase)
        || indexNames(table).contains(sql.names().derived(table, column));
  }

  /** The first column of each index. */
  private List<String> leadingColumns(String table) {
    return fromIndexColumns(table, column -> column.position == 1, IndexColumn::name)
        .orElseGet(
            () ->
                metadata(
                    (all, place) ->
                        all.getIndexInfo(place.catalog(), place.schema(), table, false, true),
                    row ->
                        row.getInt("ORDINAL_POSITION") == 1
                            ? requireNonNullElse(row.getString("COLUMN_NAME"), "")
                            : ""));
  }

  List<String> indexNames(String table) {
    return fromIndexColumns(table, column -> true, IndexColumn::index)
        .orElseGet(
            () ->
                metadata(
                    (all, place) ->
                        all.getIndexInfo(place.catalog(), place.schema(), table, false, true),
                    row -> requireNonNullElse(row.getString("INDEX_NAME"), "")));
  }

  /** The foreign keys from and to the table, each as "name (from child to parent)". */
  public List<String> foreignKeys(String table) {
    SqlConnection.RowReader<String> key =
        row ->
            "%s (from %s to %s)"
                .formatted(
                    row.getString("FK_NAME"),
                    row.getString("FKTABLE_NAME"),
                    row.getString("PKTABLE_NAME"));
    MetadataQuery imported =
        (all, place) -> all.getImportedKeys(place.catalog(), place.schema(), table);
    MetadataQuery exported =
        (all, place) -> all.getExportedKeys(place.catalog(), place.schema(), table);
    return Stream.concat(metadata(imported, key).stream(), metadata(exported, key).stream())
        .distinct()
        .toList();
  }

  /** Those to which the database gives a value if an INSERT does not. */
  List<String> columnsWithDefaults(String table) {
    return readMetadata(
        (all, place) -> all.getColumns(place.catalog(), place.schema(), table, null),
        row -> {
          boolean hasDefault =
              row.getString("COLUMN_DEF") != null
                  || "YES".equals(row.getString("IS_AUTOINCREMENT"))
                  || "YES".equals(row.getString("IS_GENERATEDCOLUMN"));
          // The driver takes the name for a pattern, in which _ is any character.
          return hasDefault && table.equals(row.getString("TABLE_NAME"))
              ? row.getString("COLUMN_NAME")
              : "";
        });
  }

  private interface MetadataQuery {
    ResultSet run(DatabaseMetaData metadata, Dialect.Place place) throws SQLException;
  }

  /** For keys and indexes, which not every database has. */
  private List<String> metadata(MetadataQuery query, SqlConnection.RowReader<String> reader) {
    return sql.dialect().hasKeys() ? readMetadata(query, reader) : List.of();
  }

  /** Leaves out the rows for which the reader gives an empty text. */
  private List<String> readMetadata(MetadataQuery query, SqlConnection.RowReader<String> reader) {
    return connection.call(
        () -> {
          List<String> found = new ArrayList<>();
          try (ResultSet rows =
              query.run(connection.jdbc().getMetaData(), sql.dialect().place(sql.schema()))) {
            while (rows.next()) {
              String value = reader.read(rows);
              if (!value.isEmpty()) {
                found.add(value);
              }
            }
          }
          return found;
        });
  }

  /** Views that block a change to the column, or with null to the whole table. */
  List<String> views(String table, @Nullable String column) {
    Map<String, Object> variables = about(table);
    variables.put("columnName", column == null ? "" : sql.literal(column));
    return connection.query(Template.FIND_VIEWS, variables, row -> row.getString(1));
  }

  /** A table that is renamed keeps the names of its indexes, so the usual name may be taken. */
  public String freeIndexName(String table, String column) {
    for (int number = 1; ; number++) {
      String name = sql.names().derived(table, number == 1 ? column : column + number);
      Map<String, Object> variables = about(table);
      variables.put("indexName", sql.literal(name));
      if (connection.query(Template.FIND_INDEX, variables, row -> true).isEmpty()) {
        return name;
      }
    }
  }

  List<String> grants(String table) {
    return connection.query(Template.FIND_GRANTS, about(table), row -> row.getString(1));
  }

  public List<BlockingIndex> blockingIndexes(String table, Column changed) {
    Map<String, Object> variables = about(table);
    variables.put("columnName", sql.literal(changed.name()));
    variables.put("unbounded", sql.properties().isTooLongForIndex(changed.type()));
    variables.put("text", changed.type().kind().isText());
    return connection.query(
        Template.FIND_BLOCKING_INDEXES,
        variables,
        row -> new BlockingIndex(row.getString(1), row.getString(2)));
  }

  Map<String, Object> aboutSchema() {
    return Map.of("schemaName", sql.literal(sql.schema()));
  }

  private Map<String, Object> about(String table) {
    return new HashMap<>(
        Map.of(
            "schemaName", sql.literal(sql.schema()),
            "tableName", sql.literal(table),
            "table", sql.quotedTable(table)));
  }
}
