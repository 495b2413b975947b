package io.sfmirror.checkpoint;

import io.sfmirror.config.SetIn;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to a table besides loading rows. A run compares it with the config, and so
 * knows without a look at the table that there is nothing to do.
 *
 * @param columns by field, its column. Only in snake case, where two fields can want one name.
 * @param protection by field, {@link #EMPTY}, {@link #UNUSED} or the mark of the key that its
 *     column is hashed with. A column without an entry may hold plain values. A key such as {@code
 *     OldValue[Field=Email]} is for some rows of a column. Letter case is ignored, as an admin can
 *     change that of a field's name.
 * @param indexes the fields that were indexed because of the key {@code indexes}
 * @param fieldsHash of what sfmirror_fields and sfmirror_picklists say about the table
 * @param flagSetIn where {@code deletes: flag} was last set, if the table may have flagged rows
 * @param files null unless files have been stored for the table
 */
public record TableState(
    Map<String, String> columns,
    Map<String, String> protection,
    Set<String> indexes,
    @Nullable String fieldsHash,
    SetIn flagSetIn,
    DeleteMarks deletes,
    HistoryMarks history,
    @Nullable FileMarks files,
    PrivacyState privacy) {
  public static final TableState NONE =
      new TableState(
          Map.of(),
          Map.of(),
          Set.of(),
          null,
          SetIn.NOWHERE,
          DeleteMarks.NONE,
          HistoryMarks.NONE,
          null,
          PrivacyState.NONE);

  /** A privacy rule keeps the field out, and the table has no value of it. */
  public static final String EMPTY = "empty";

  /**
   * The key {@code fields} or {@code excludeFields} leaves the field out, and the table has no
   * value of it.
   */
  public static final String UNUSED = "unused";

  private static final String HASHED = "hashed:";

  public TableState {
    Map<String, String> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    inAnyCase.putAll(protection);
    protection = inAnyCase;
  }

  public static String hashedWith(HashKey key) {
    return HASHED + key.fingerprint();
  }

  public boolean isHashed(String field) {
    return protection.getOrDefault(field, "").startsWith(HASHED);
  }

  /** The keys of {@link #protection} that privacy rules have made. */
  public List<String> protectedColumns() {
    return protection.keySet().stream()
        .filter(field -> !UNUSED.equals(protection.get(field)))
        .toList();
  }

  public TableState withColumns(Map<String, String> others) {
    return new TableState(
        others, protection, indexes, fieldsHash, flagSetIn, deletes, history, files, privacy);
  }

  public TableState withProtection(Map<String, String> marks) {
    return new TableState(
        columns, marks, indexes, fieldsHash, flagSetIn, deletes, history, files, privacy);
  }

  /** With a null mark, the field's column may hold plain values. */
  public TableState withProtection(String field, @Nullable String mark) {
    Map<String, String> marks = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    marks.putAll(protection);
    marks.compute(field, (name, before) -> mark);
    return withProtection(marks);
  }

  /** Once the table has these indexes, and its fields are published. */
  public TableState aligned(Set<String> indexed, String published) {
    return new TableState(
        columns, protection, indexed, published, flagSetIn, deletes, history, files, privacy);
  }

  public TableState withFlagSetIn(SetIn place) {
    return new TableState(
        columns, protection, indexes, fieldsHash, place, deletes, history, files, privacy);
  }

  public boolean mayHaveFlaggedRows() {
    return flagSetIn != SetIn.NOWHERE;
  }

  public TableState withDeletes(DeleteMarks marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, marks, history, files, privacy);
  }

  public TableState withHistory(HistoryMarks marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, deletes, marks, files, privacy);
  }

  public TableState withFiles(@Nullable FileMarks marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, deletes, history, marks, privacy);
  }

  public TableState withPrivacy(PrivacyState marks) {
    return new TableState(
        columns, protection, indexes, fieldsHash, flagSetIn, deletes, history, files, marks);
  }

  /** Whether {@link #afterDrop} leaves anything. */
  public boolean outlastsDrop() {
    return !history.fieldTypes().isEmpty() || files != null || !protectedColumns().isEmpty();
  }

  /** Has the files of every row checked, and not only those of the rows that change. */
  public TableState withFullFileCheckDue() {
    return files == null ? this : withFiles(files.withFullyQueued(Set.of()));
  }

  /**
   * What still holds once the table is dropped: its files and versions stay, and its fields stay
   * protected.
   */
  public TableState afterDrop() {
    return NONE.withProtection(protection)
        .withPrivacy(privacy)
        .withHistory(history.caughtUp(false))
        .withFiles(files)
        .withFullFileCheckDue();
  }
}
