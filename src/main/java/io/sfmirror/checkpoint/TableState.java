package io.sfmirror.checkpoint;

import io.sfmirror.config.SetIn;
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
 * @param flagSetIn where {@code deletes: flag} was last set, if the table may have flagged rows
 * @param filterChanged whether the rows that are now being deleted are due to a new {@code where}
 */
public record TableState(
    Map<String, String> columns,
    Map<String, String> protection,
    Set<String> indexes,
    @Nullable String fieldsHash,
    SetIn flagSetIn,
    boolean filterChanged) {
  public static final TableState NONE =
      new TableState(Map.of(), Map.of(), Set.of(), null, SetIn.NOWHERE, false);

  /** The field is not replicated, and the table has no value of it. */
  public static final String EMPTY = "empty";

  private static final String HASHED = "hashed:";

  public static String hashedWith(HashKey key) {
    return HASHED + key.fingerprint();
  }

  public boolean isHashed(String field) {
    return protection.getOrDefault(field, "").startsWith(HASHED);
  }

  public TableState withColumns(Map<String, String> others) {
    return new TableState(others, protection, indexes, fieldsHash, flagSetIn, filterChanged);
  }

  /** With a null mark, the field's column may hold plain values. */
  public TableState withProtection(String field, @Nullable String mark) {
    Map<String, String> marks = new TreeMap<>(protection);
    marks.compute(field, (name, before) -> mark);
    return new TableState(columns, marks, indexes, fieldsHash, flagSetIn, filterChanged);
  }

  /** Once the table has these indexes, and its fields are published. */
  public TableState aligned(Set<String> indexed, String published) {
    return new TableState(columns, protection, indexed, published, flagSetIn, filterChanged);
  }

  public TableState withFlagSetIn(SetIn place) {
    return new TableState(columns, protection, indexes, fieldsHash, place, filterChanged);
  }

  public boolean mayHaveFlaggedRows() {
    return flagSetIn != SetIn.NOWHERE;
  }

  public TableState withFilterChanged(boolean changed) {
    return new TableState(columns, protection, indexes, fieldsHash, flagSetIn, changed);
  }
}
