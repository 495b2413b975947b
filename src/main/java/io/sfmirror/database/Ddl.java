package io.sfmirror.database;

import io.sfmirror.describe.ValueKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Renders the statements that create and change tables. */
final class Ddl {
  private final Sql sql;

  Ddl(Sql sql) {
    this.sql = sql;
  }

  /** The first {@code keyColumns} columns are the primary key. */
  List<String> createTable(Part part, String label, int keyColumns) {
    List<Map<String, Object>> columns = new ArrayList<>();
    for (Column column : part.columns()) {
      Map<String, Object> variables = about(part.name(), column);
      variables.put("key", columns.size() < keyColumns);
      columns.add(variables);
    }
    Map<String, Object> table =
        Map.of(
            "table",
            sql.table(part.name()),
            "key",
            sql.names(part.columns().subList(0, keyColumns)),
            "comment",
            sql.comment(label),
            "columns",
            columns);
    List<String> statements = new ArrayList<>(sql.render(Template.CREATE_TABLE, table));
    statements.addAll(sql.render(Template.COMMENT_TABLE, table));
    part.columns().forEach(column -> statements.addAll(comment(part.name(), column)));
    return statements;
  }

  private List<String> comment(String table, Column column) {
    return column.comment().isEmpty()
        ? List.of()
        : sql.render(Template.COMMENT_COLUMN, about(table, column));
  }

  List<String> createIndex(String table, String index, List<Column> columns) {
    if (!Boolean.parseBoolean(sql.types().text("index.stamps"))) {
      return List.of();
    }

    return sql.render(
        Template.CREATE_INDEX,
        Map.of(
            "table", sql.table(table), "index", sql.quote(index), "columns", sql.names(columns)));
  }

  List<String> addColumn(String table, Column column) {
    return Stream.concat(
            sql.render(Template.ADD_COLUMN, about(table, column)).stream(),
            comment(table, column).stream())
        .toList();
  }

  List<String> alterColumn(String table, Storage from, Column to) {
    ValueKind kind = to.storage().kind();
    Map<String, Object> variables = about(table, to);
    variables.put("fromText", from.kind().isText());
    variables.put("boolean", kind == ValueKind.BOOLEAN);
    variables.put("temporal", kind == ValueKind.DATETIME || kind == ValueKind.TIME);
    return sql.render(Template.ALTER_COLUMN, variables);
  }

  List<String> allowNull(String table, Column column) {
    return sql.render(Template.ALLOW_NULL, about(table, column));
  }

  List<String> dropTable(String table) {
    return sql.render(Template.DROP_TABLE, Map.of("table", sql.table(table)));
  }

  List<String> dropView(String view) {
    return sql.render(Template.DROP_VIEW, Map.of("view", sql.table(view)));
  }

  List<String> rename(String table, String newName) {
    return sql.render(
        Template.RENAME_TABLE,
        Map.of(
            "table",
            sql.table(table),
            "newName",
            sql.quote(newName),
            "newTable",
            sql.table(newName)));
  }

  /** Columns that the view already has keep their places, as PostgreSQL demands. */
  List<String> createView(String view, List<Part> parts, List<Column> existing) {
    Map<String, String> expressions = new LinkedHashMap<>();
    existing.forEach(column -> expressions.put(column.name(), ""));
    List<Map<String, Object>> joined = new ArrayList<>();
    List<String> syncTimes = new ArrayList<>();
    String syncedAt = parts.get(0).get(Column.SYNCED_AT).name();
    for (Part part : parts) {
      String alias = "p" + (syncTimes.size() + 1);
      part.columns()
          .forEach(
              column ->
                  expressions.merge(
                      column.name(),
                      alias + "." + sql.quote(column.name()),
                      (known, added) -> known.isEmpty() ? added : known));
      if (!syncTimes.isEmpty()) {
        joined.add(Map.of("table", sql.table(part.name()), "alias", alias));
      }
      syncTimes.add(
          "COALESCE(" + alias + "." + sql.quote(syncedAt) + ", p1." + sql.quote(syncedAt) + ")");
    }
    if (syncTimes.size() > 1) {
      expressions.put(syncedAt, "GREATEST(" + String.join(", ", syncTimes) + ")");
    }
    expressions.values().removeIf(String::isEmpty);
    return sql.render(
        Template.CREATE_VIEW,
        Map.of(
            "view", sql.table(view),
            "table", sql.table(parts.get(0).name()),
            "id", sql.quote(parts.get(0).get(Column.ID).name()),
            "parts", joined,
            "columns",
                expressions.entrySet().stream()
                    .map(
                        entry ->
                            Map.of(
                                "name", sql.quote(entry.getKey()), "expression", entry.getValue()))
                    .toList()));
  }

  List<String> createWorkTable(Part part, String index) {
    return sql.render(
        Template.CREATE_WORK_TABLE,
        Map.of(
            "table", sql.table(part.name()),
            "id", sql.quote(part.get(Column.ID).name()),
            "sequence", sql.own(Column.SEQUENCE),
            "index", sql.quote(index),
            "columns",
                part.columns().stream()
                    .filter(column -> !column.is(Column.SEQUENCE))
                    .map(sql::variables)
                    .toList()));
  }

  private Map<String, Object> about(String table, Column column) {
    Map<String, Object> variables = sql.variables(column);
    variables.put("table", sql.table(table));
    variables.put("comment", sql.comment(column.comment()));
    return variables;
  }
}
