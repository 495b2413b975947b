package io.sfmirror.database.ordered;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.StateWriter;
import io.sfmirror.database.sql.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Writes state where there are no transactions. One MERGE deletes the old rows and inserts the new,
 * so a reader finds either, and a kill loses neither. Rows that it has no room for follow in
 * statements of their own.
 */
record MergingStateWriter(SqlConnection connection, String name) implements StateWriter {
  @Override
  public void putAll(Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey) {
    List<Condition> old = new ArrayList<>();
    List<Map<Field<?>, @Nullable Object>> rows = new ArrayList<>();
    valuesByKey.forEach(
        (key, values) -> {
          old.add(DSL.condition(StateWriter.byName(key)));
          Map<Field<?>, @Nullable Object> row = new HashMap<>(key);
          row.putAll(values);
          rows.add(row);
        });
    replace(old, rows);
  }

  @Override
  public void replace(List<Condition> old, List<Map<Field<?>, @Nullable Object>> rows) {
    Sql sql = connection.sql();
    if (rows.isEmpty()) {
      old.forEach(which -> connection.execute(DSL.deleteFrom(sql.table(name)).where(which)));
      return;
    }
    List<Column> columns =
        StateWriter.byName(rows.get(0)).keySet().stream()
            .map(field -> sql.newColumn(field.getName(), StateTable.kindOf(field)))
            .toList();
    JsonRows json = new JsonRows(columns);
    rows.forEach(
        row ->
            json.add(
                StateWriter.byName(row).values().stream()
                    .map(MergingStateWriter::text)
                    .toArray(String[]::new)));
    List<String> queries = json.queries(sql);
    for (int i = 0; i < queries.size(); i++) {
      connection.execute(
          i == 0 && !old.isEmpty()
              ? merge(DSL.or(old), columns, queries.get(i))
              : List.of(json.insert(sql, name, queries.get(i))));
    }
  }

  private List<String> merge(Condition old, List<Column> columns, String rows) {
    Sql sql = connection.sql();
    return sql.render(
        Template.REPLACE_ROWS,
        Map.of(
            "table", sql.quotedTable(name),
            "rows", rows,
            "which", sql.text(old),
            "fence", sql.text(connection.fence()),
            "columns", columns.stream().map(sql::variables).toList()));
  }

  private static @Nullable String text(@Nullable Object value) {
    return value instanceof Instant time ? Values.of(time) : Objects.toString(value, null);
  }
}
