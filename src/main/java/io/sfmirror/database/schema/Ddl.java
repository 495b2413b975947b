package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Renders the statements that create and change tables. */
public record Ddl(Sql sql) {
  // Ends the name of the column that is to replace another, where a type cannot be altered in
  // place.
  public static final String NEW_TYPE = "__new_type";

  /** The first {@code keyColumns} columns are the primary key. */
  public List<String> createTable(Part part, String label, int keyColumns) {
    return createTable(part, label, keyColumns, "");
  }

  /**
   * For one of sfmirror's own tables. Its first column says which object's table a row is about, so
   * a template may partition by it.
   */
  List<String> createStateTable(Part part, int keyColumns) {
    return createTable(
        part, "Kept by sfmirror", keyColumns, sql.literal(part.columns().get(0).name()));
  }

  private List<String> createTable(Part part, String label, int keyColumns, String partition) {
    List<Map<String, Object>> columns = new ArrayList<>();
    for (Column column : part.columns()) {
      Map<String, Object> variables = about(part.name(), column);
      variables.put("key", columns.size() < keyColumns);
      columns.add(variables);
    }
    Map<String, Object> table =
        Map.of(
            "table",
            sql.quotedTable(part.name()),
            "schemaName",
            sql.literal(sql.schema()),
            "tableName",
            sql.literal(part.name()),
            "key",
            sql.quote(part.columns().subList(0, keyColumns)),
            "partition",
            partition,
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

  /** None if a column is too long for an index, as another tool's may be. */
  public List<String> createIndex(String table, String index, List<Column> columns) {
    if (columns.stream()
        .map(Column::type)
        .anyMatch(
            type -> type.kind().isText() && type.size() > sql.dialect().longestIndexedText())) {
      return List.of();
    }

    return sql.render(
        Template.CREATE_INDEX,
        Map.of(
            "table",
            sql.quotedTable(table),
            "index",
            sql.quote(index),
            "columns",
            sql.quote(columns),
            "unbounded",
            columns.stream()
                .anyMatch(column -> sql.properties().isTooLongForIndex(column.type()))));
  }

  List<String> dropIndex(String table, String index) {
    return sql.render(
        Template.DROP_INDEX,
        Map.of(
            "table", sql.quotedTable(table),
            "index", sql.quote(index),
            "schemaIndex", sql.quotedTable(index)));
  }

  public List<String> addColumn(String table, Column column) {
    return Stream.concat(
            sql.render(Template.ADD_COLUMN, about(table, column)).stream(),
            comment(table, column).stream())
        .toList();
  }

  /** Where the column's type has to change for that, it keeps its collation, and so its joins. */
  List<String> addPrimaryKey(String table, Column id) {
    String collation = requireNonNullElse(id.declaration(), "").replaceFirst("^\\S+", "");
    return sql.render(
        Template.ADD_PRIMARY_KEY,
        Map.of(
            "table",
            sql.quotedTable(table),
            "name",
            sql.quote(id.name()),
            "keyType",
            "VARCHAR(" + Ids.LENGTH + ")" + collation));
  }

  List<String> dropColumn(String table, Column column) {
    return sql.render(
        Template.DROP_COLUMN,
        Map.of("table", sql.quotedTable(table), "name", sql.quote(column.name())));
  }

  /**
   * Renews the statistics, which may quote values that are gone.
   *
   * @param columns none for all of them
   * @param key the columns of the primary key; none for a table that is known to have rows
   */
  public List<String> refreshStatistics(String table, List<Column> columns, List<String> key) {
    return sql.render(
        Template.REFRESH_STATISTICS,
        Map.of(
            "table", sql.quotedTable(table),
            "schemaName", sql.literal(sql.schema()),
            "tableName", sql.literal(table),
            "key", key.stream().map(sql::quote).collect(joining(", ")),
            "columns", sql.quote(columns),
            "emptyKey", key.stream().map(column -> sql.literal("")).collect(joining(", "))));
  }

  public List<String> alterColumn(String table, ColumnType from, Column to) {
    return sql.render(Template.ALTER_COLUMN, withNewColumn(aboutAltering(table, from, to), to));
  }

  private Map<String, Object> withNewColumn(Map<String, Object> variables, Column column) {
    variables.put("newColumn", sql.quote(column.name() + NEW_TYPE));
    return variables;
  }

  /** For the templates that run before and after a change of type. */
  List<String> aroundAlterColumn(Template template, Part part, ColumnType from, Column to) {
    Map<String, Object> variables = aboutAltering(part.name(), from, to);
    variables.put("id", sql.quote(part.id()));
    return sql.render(template, variables);
  }

  private Map<String, Object> aboutAltering(String table, ColumnType from, Column to) {
    ValueKind kind = to.type().kind();
    Map<String, Object> variables = about(table, to);
    variables.put("fromText", from.kind().isText());
    variables.put("boolean", kind == ValueKind.BOOLEAN);
    variables.put("temporal", kind == ValueKind.DATETIME || kind == ValueKind.TIME);
    return variables;
  }

  public List<String> allowNull(String table, Column column) {
    return sql.render(Template.ALLOW_NULL, withNewColumn(about(table, column), column));
  }

  public List<String> dropTable(String table) {
    return sql.render(Template.DROP_TABLE, Map.of("table", sql.quotedTable(table)));
  }

  List<String> dropView(String view) {
    return sql.render(Template.DROP_VIEW, Map.of("view", sql.quotedTable(view)));
  }

  List<String> rename(String table, String newName) {
    return sql.render(
        Template.RENAME_TABLE,
        Map.of(
            "table",
            sql.quotedTable(table),
            "newName",
            sql.quote(newName),
            "newTable",
            sql.quotedTable(newName),
            "tableLiteral",
            sql.literal(sql.quotedTable(table)),
            "newTableName",
            sql.literal(newName)));
  }

  public List<String> createWorkTable(Part part, String index) {
    return sql.render(
        Template.CREATE_WORK_TABLE,
        Map.of(
            "table", sql.quotedTable(part.name()),
            "id", sql.quote(part.id()),
            "sequence", sql.quote(part.get(Column.SEQUENCE).name()),
            "index", sql.quote(index),
            "columns",
                part.columns().stream()
                    .filter(column -> !column.is(Column.SEQUENCE))
                    .map(sql::variables)
                    .toList()));
  }

  public List<String> analyze(Part part) {
    return analyze(part, List.of(part.key()));
  }

  public List<String> analyze(Part part, List<Column> columns) {
    return sql.render(
        Template.ANALYZE, Map.of("table", sql.quotedTable(part.name()), "id", sql.quote(columns)));
  }

  private Map<String, Object> about(String table, Column column) {
    Map<String, Object> variables = sql.variables(column);
    variables.put("table", sql.quotedTable(table));
    variables.put("schemaName", sql.literal(sql.schema()));
    variables.put("tableName", sql.literal(table));
    variables.put("columnName", sql.literal(column.name()));
    variables.put("comment", sql.comment(column.comment()));
    return variables;
  }
}
