package io.sfmirror.checkpoint;

import io.sfmirror.secret.HashKey;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to a table besides loading rows. A run compares it with the config, and so
 * knows without a look at the table that there is nothing to do.
 *
 * @param columns by field, its column. Only in snake case, where two fields can want one name.
 * @param protection by field, {@link #EMPTY} or the mark of the key that its column is hashed with.
 *     A column without an entry may hold plain values.
 * @param indexes the fields that were indexed because of the key {@code indexes}
 * @param fieldsHash of what sfmirror_fields and sfmirror_picklists say about the table
 * @param mayHaveFlaggedRows whether {@code deletes: remove} would have rows to remove
 * @param filterChanged whether the rows that are now being deleted are due to a new {@code where}
 */
public record TableSetup(
    Map<String, String> columns,
    Map<String, String> protection,
    Set<String> indexes,
    @Nullable String fieldsHash,
    boolean mayHaveFlaggedRows,
    boolean filterChanged) {
  public static final TableSetup NONE =
      new TableSetup(Map.of(), Map.of(), Set.of(), null, false, false);

  /** The field is not replicated, and the table has no value of it. */
  public static final String EMPTY = "empty";

  private static final String HASHED = "hashed:";

  public static String hashedWith(HashKey key) {
    return HASHED + key.fingerprint();
  }

  public boolean isHashed(String field) {
    return protection.getOrDefault(field, "").startsWith(HASHED);
  }

  public TableSetup withColumns(Map<String, String> others) {
    return new TableSetup(
        others, protection, indexes, fieldsHash, mayHaveFlaggedRows, filterChanged);
  }

  /** With a null mark, the field's column may hold plain values. */
  public TableSetup withProtection(String field, @Nullable String mark) {
    Map<String, String> marks = new TreeMap<>(protection);
    marks.compute(field, (name, before) -> mark);
    return new TableSetup(columns, marks, indexes, fieldsHash, mayHaveFlaggedRows, filterChanged);
  }

  /** Once the table has these indexes, and its fields are published. */
  public TableSetup aligned(Set<String> indexed, String published) {
    return new TableSetup(
        columns, protection, indexed, published, mayHaveFlaggedRows, filterChanged);
  }

  public TableSetup withFlaggedRows(boolean possible) {
    return new TableSetup(columns, protection, indexes, fieldsHash, possible, filterChanged);
  }

  public TableSetup withFilterChanged(boolean changed) {
    return new TableSetup(columns, protection, indexes, fieldsHash, mayHaveFlaggedRows, changed);
  }
}
