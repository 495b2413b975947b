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
 * @param files null unless files have been stored for the table
 */
public record TableState(
    Map<String, String> columns,
    Map<String, String> protection,
    Set<String> indexes,
    @Nullable String fieldsHash,
    SetIn flagSetIn,
    boolean filterChanged,
    HistoryMarks history,
    @Nullable FileMarks files) {
  public static final TableState NONE =
      new TableState(
          Map.of(), Map.of(), Set.of(), null, SetIn.NOWHERE, false, HistoryMarks.NONE, null);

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
    return new TableState(
        others, protection, indexes, fieldsHash, flagSetIn, filterChanged, history, files);
  }

  public TableState withProtection(Map<String, String> marks) {
    return new TableState(
        columns, marks, indexes, fieldsHash, flagSetIn, filterChanged, history, files);
  }

  /** With a null mark, the field's column may hold plain values. */
  public TableState withProtection(String field, @Nullable String mark) {
    Map<String, String> marks = new TreeMap<>(protection);
    marks.compute(field, (name, before) -> mark);
    return withProtection(marks);
  }

  /** Once the table has these indexes, and its fields are published. */
  public TableState aligned(Set<String> indexed, String published) {
    return new TableState(
        columns, protection, indexed, published, flagSetIn, filterChanged, history, files);
  }

  public TableState withFlagSetIn(SetIn place) {
    return new TableState(
        columns, protection, indexes, fieldsHash, place, filterChanged, history, files);
  }

  public boolean mayHaveFlaggedRows() {
    return flagSetIn != SetIn.NOWHERE;
  }

  public TableState withFilterChanged(boolean changed) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, changed, history, files);
  }

  public TableState withHistory(HistoryMarks marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, filterChanged, marks, files);
  }

  public TableState withFiles(@Nullable FileMarks marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, filterChanged, history, marks);
  }

  /** Whether any were ever stored. */
  public boolean hasVersionsOrFiles() {
    return !history.fieldTypes().isEmpty() || files != null;
  }

  /** Has the files of every row checked, and not only those of the rows that change. */
  public TableState withFullFileCheckDue() {
    return files == null ? this : withFiles(files.withFullyQueued(Set.of()));
  }

  /**
   * What still holds once the table is dropped: its files and versions stay. So do the marks of
   * protection if there are versions, or their hashes would be taken for plain values.
   */
  public TableState afterDrop() {
    return NONE.withProtection(history.fieldTypes().isEmpty() ? Map.of() : protection)
        .withHistory(history.caughtUp(false))
        .withFiles(files)
        .withFullFileCheckDue();
  }
}
