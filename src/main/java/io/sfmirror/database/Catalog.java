package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Asks the database what exists. */
final class Catalog {
  enum Relation {
    NONE,
    TABLE,
    VIEW
  }

  /** Statements that take an index out of the way and put it back. */
  record Detour(String before, @Nullable String after) {}

  private final DatabaseSession session;
  private final Sql sql;

  Catalog(DatabaseSession session) {
    this.session = session;
    this.sql = session.sql();
  }

  boolean hasSchema() {
    return !session.query(Template.FIND_SCHEMA, about(""), row -> true).isEmpty();
  }

  Relation relation(String name) {
    return session
        .query(
            Template.FIND_TABLE,
            about(name),
            row -> row.getString(1).contains("VIEW") ? Relation.VIEW : Relation.TABLE)
        .stream()
        .findFirst()
        .orElse(Relation.NONE);
  }

  boolean exists(String name) {
    return relation(name) != Relation.NONE;
  }

  Part part(String name) {
    List<Column> columns = session.query(Template.FIND_COLUMNS, about(name), Catalog::column);
    if (columns.isEmpty()) {
      throw new DatabaseException(
          DatabaseException.Kind.ACCESS, new SQLException("the user may not read " + name));
    }
    return new Part(name, columns);
  }

  private static Column column(ResultSet row) throws SQLException {
    String name = row.getString(1);
    Storage storage =
        Storage.of(
            row.getString(2),
            number(row, 3),
            (int) number(row, 4),
            (int) number(row, 5),
            (int) number(row, 6));
    return new Column(
        name,
        storage,
        "",
        row.getString(7).equals("YES"),
        name.equalsIgnoreCase(Column.ID) ? row.getString(8) : null);
  }

  private static long number(ResultSet row, int column) throws SQLException {
    long number = row.getLong(column);
    return row.wasNull() ? -1 : number;
  }

  List<String> primaryKey(String table) {
    Dialect.Place place = sql.dialect().place(sql.schema());
    return columnsOf(
        () ->
            session
                .connection()
                .getMetaData()
                .getPrimaryKeys(place.catalog(), place.schema(), table),
        row -> true);
  }

  /** The columns that lead an index. */
  List<String> indexed(String table) {
    Dialect.Place place = sql.dialect().place(sql.schema());
    return columnsOf(
        () ->
            session
                .connection()
                .getMetaData()
                .getIndexInfo(place.catalog(), place.schema(), table, false, true),
        row -> row.getInt("ORDINAL_POSITION") == 1);
  }

  private List<String> columnsOf(
      DatabaseSession.Work<ResultSet> metadata, DatabaseSession.RowReader<Boolean> wanted) {
    return session.jdbc(
        () -> {
          List<String> columns = new ArrayList<>();
          try (ResultSet rows = metadata.run()) {
            while (rows.next()) {
              if (wanted.read(rows)) {
                columns.add(requireNonNullElse(rows.getString("COLUMN_NAME"), ""));
              }
            }
          }
          return columns;
        });
  }

  /** Views that block a change to the column, or with null to the whole table. */
  List<String> views(String table, @Nullable String column) {
    Map<String, Object> variables = about(table);
    variables.put("columnName", column == null ? "" : sql.literal(column));
    return session.query(Template.FIND_VIEWS, variables, row -> row.getString(1));
  }

  /** A table that is renamed keeps the names of its indexes, so the usual name may be taken. */
  String freeIndexName(String table, String column) {
    for (int number = 1; ; number++) {
      String name = sql.names().derived(table, number == 1 ? column : column + number);
      Map<String, Object> variables = about(table);
      variables.put("indexName", sql.literal(name));
      if (session.query(Template.FIND_INDEX, variables, row -> true).isEmpty()) {
        return name;
      }
    }
  }

  List<String> grants(String table) {
    return session.query(Template.FIND_GRANTS, about(table), row -> row.getString(1));
  }

  List<Detour> blockingIndexes(String table, Column changed) {
    Map<String, Object> variables = about(table);
    variables.put("columnName", sql.literal(changed.name()));
    variables.put("unbounded", changed.storage().isUnboundedText());
    return session.query(
        Template.FIND_BLOCKING_INDEXES,
        variables,
        row -> new Detour(row.getString(1), row.getString(2)));
  }

  private Map<String, Object> about(String table) {
    return new HashMap<>(
        Map.of("schemaName", sql.literal(sql.schema()), "tableName", sql.literal(table)));
  }
}
