package io.sfmirror.database.sql;

import io.sfmirror.rows.Batches;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.InsertValuesStepN;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Writes state with plain statements, which the caller's transaction holds together. */
record TransactionalStateWriter(SqlConnection connection, String name) implements StateWriter {
  private static final int ROWS_PER_STATEMENT = 100;

  private Table<?> table() {
    return connection.sql().table(name);
  }

  @Override
  public void putAll(Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey) {
    valuesByKey.forEach(this::put);
  }

  private void put(Map<Field<?>, ?> key, Map<Field<?>, ?> values) {
    if (connection.execute(
            DSL.update(table()).set(forJooq(values)).where(DSL.condition(forJooq(key))))
        == 0) {
      connection.execute(DSL.insertInto(table()).set(forJooq(key)).set(forJooq(values)));
    }
  }

  /** A DELETE for each condition, as each alone may be a range of the primary key. */
  @Override
  public void replace(List<Condition> old, List<Map<Field<?>, @Nullable Object>> rows) {
    old.forEach(which -> connection.execute(DSL.deleteFrom(table()).where(which)));
    Batches.of(rows, ROWS_PER_STATEMENT).forEach(this::insert);
  }

  private void insert(List<Map<Field<?>, @Nullable Object>> rows) {
    List<Field<?>> columns = new ArrayList<>(forJooq(rows.get(0)).keySet());

    InsertValuesStepN<?> insert = DSL.insertInto(table(), columns);
    for (Map<Field<?>, @Nullable Object> row : rows) {
      insert = insert.values(forJooq(row).values());
    }
    connection.execute(insert);
  }

  private Map<Field<?>, ?> forJooq(Map<Field<?>, ?> values) {
    Map<Field<?>, @Nullable Object> sorted = StateWriter.byName(values);
    sorted.replaceAll(
        (column, value) ->
            value instanceof Instant time ? connection.sql().timestamp(time) : value);
    return sorted;
  }
}
