package io.sfmirror.database.sql;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of one of sfmirror's own tables. A row has its values by column, with times as
 * Instants.
 */
public interface StateWriter {
  /** Updates the row of each key, or inserts it. */
  void putAll(Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey);

  /** Deletes the rows that meet any of the conditions, and inserts these. */
  void replace(List<Condition> old, List<Map<Field<?>, @Nullable Object>> rows);

  /** Map.of orders its keys differently in each process, and statements should not vary. */
  static Map<Field<?>, @Nullable Object> byName(Map<Field<?>, ?> values) {
    Map<Field<?>, @Nullable Object> sorted = new TreeMap<>(Comparator.comparing(Field::getName));
    sorted.putAll(values);
    return sorted;
  }
}
