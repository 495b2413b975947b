package io.sfmirror.target.jdbc.schema;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.Field;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a {@link StateTable}, whose methods of the same names say what these do. */
sealed interface StateWriter permits TransactionalStateWriter, MergingStateWriter {
  void putAll(Map<Map<Field<?>, ?>, Map<Field<?>, ?>> valuesByKey);

  void replace(List<Condition> old, List<Map<Field<?>, @Nullable Object>> rows);

  /** Map.of orders its keys differently in each process, and statements should not vary. */
  static Map<Field<?>, @Nullable Object> byName(Map<Field<?>, ?> values) {
    Map<Field<?>, @Nullable Object> sorted = new TreeMap<>(Comparator.comparing(Field::getName));
    sorted.putAll(values);
    return sorted;
  }
}
