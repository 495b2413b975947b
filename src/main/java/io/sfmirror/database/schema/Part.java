package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.RowsTable.Extent;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.FieldDescription;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** One real table: all of an ordinary object, or some of the columns of a wide one. */
public record Part(String name, List<Column> columns) {

  /** Matches in any letter case, as a table that something else created may differ. */
  public @Nullable Column find(String column) {
    return columns.stream().filter(candidate -> candidate.is(column)).findFirst().orElse(null);
  }

  /** The primary key: the Id, or in a table of versions, the version's own Id. */
  public Column key() {
    Column ofVersion = find(Column.VERSION_ID);
    return ofVersion != null ? ofVersion : get(Column.ID);
  }

  /** The name of the key's column. */
  public String id() {
    return key().name();
  }

  public List<Field<Object>> jooqColumns() {
    return columns.stream().map(column -> Sql.column(column.name())).toList();
  }

  public IdSet ids(SqlConnection connection) {
    return IdSet.ofTable(connection, name, id());
  }

  /** Whether the database's own conversion to the type would keep each value of a text column. */
  public boolean convertsExactly(SqlConnection connection, Column column, ColumnType type) {
    Field<Object> values = Sql.column(column.name());
    return connection.allMatch(
        DSL.select(values).from(connection.sql().table(name)).where(values.isNotNull()),
        row -> Values.convertsExactly(row.getString(1), type));
  }

  /** Null if no row has a value in the column. */
  public @Nullable Watermark max(SqlConnection connection, FieldDescription field, Column column) {
    Sql sql = connection.sql();
    return watermark(
        field,
        connection.fetch(DSL.select(maxAsText(sql, column)).from(sql.table(name))).get(0).value1());
  }

  Extent extent(SqlConnection connection, FieldDescription field, Column column) {
    Sql sql = connection.sql();
    // COUNT(*) would read every row.
    Field<Integer> hasRows =
        DSL.when(DSL.exists(ids(connection).selectIds()), DSL.inline(1)).otherwise(DSL.inline(0));
    Record2<String, Integer> row =
        connection.fetch(DSL.select(maxAsText(sql, column), hasRows).from(sql.table(name))).get(0);
    return new Extent(row.value2() == 0, watermark(field, row.value1()));
  }

  public static Field<String> maxAsText(Sql sql, Column column) {
    return sql.asText(DSL.max(Sql.column(column.name())));
  }

  /** Reads what {@link #maxAsText} yields. */
  public static @Nullable Watermark watermark(FieldDescription field, @Nullable String text) {
    if (text == null) {
      return null;
    }
    try {
      return field.kind().isNumber()
          ? Watermark.of(new BigDecimal(text))
          : Watermark.of(Sql.instant(text));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      // Something else put it there. Reading everything is always right.
      return null;
    }
  }

  /**
   * The statements that set these columns from the rows of a table or a query that have the same
   * keys.
   *
   * @param source as it stands in a FROM clause, without an alias
   */
  public List<String> updateStatements(Sql sql, String source, List<Column> changed) {
    Map<String, Object> variables = variablesForWriting(sql, Instant.now());
    variables.put("work", source);
    variables.put("columns", changed.stream().map(sql::variables).toList());
    return sql.render(
        key().is(Column.VERSION_ID) ? Template.UPDATE_VERSIONS : Template.UPDATE_COLUMNS,
        variables);
  }

  /** The variables of every template that inserts or updates its rows. The caller adds more. */
  public Map<String, Object> variablesForWriting(Sql sql, Instant now) {
    return new HashMap<>(
        Map.of(
            "table", sql.quotedTable(name),
            "id", sql.quote(id()),
            "syncedAt", sql.quote(get(Column.SYNCED_AT).name()),
            "now", sql.text(sql.timestamp(now))));
  }

  public Column get(String column) {
    return requireNonNull(find(column), column);
  }

  /** Adds the column, or replaces the one of its name. */
  public Part with(Column column) {
    List<Column> changed = new ArrayList<>(columns);
    changed.replaceAll(other -> other.is(column.name()) ? column : other);
    if (find(column.name()) == null) {
      changed.add(column);
    }
    return new Part(name, changed);
  }

  Part without(Column column) {
    return new Part(name, columns.stream().filter(other -> !other.is(column.name())).toList());
  }

  /**
   * Whether it has the columns that sfmirror gives to every table of rows and to the view of a wide
   * one.
   */
  boolean hasOwnColumns() {
    return find(Column.SYNCED_AT) != null && find(Column.EXACT) != null;
  }

  /** The key's column in a table that has several copies of a row. */
  public static Column versionKey(Sql sql) {
    return new Column(
        sql.names().of(Column.VERSION_ID),
        ColumnType.text(ColumnType.UNBOUNDED),
        "Identifies the version",
        true,
        sql.properties().text("type.version"));
  }
}
