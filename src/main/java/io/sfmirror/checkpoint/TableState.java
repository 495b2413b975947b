package io.sfmirror.checkpoint;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sfmirror.config.SetIn;
import io.sfmirror.describe.FieldDescription;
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
 * @param sections what the features remember of the table. They outlast the keys that turn those
 *     on, and the table itself, so that erasures and privacy rules still reach what was stored.
 */
public record TableState(
    @JsonProperty("columns") Map<String, String> columns,
    @JsonProperty("protection") Map<String, String> protection,
    @JsonProperty("indexes") Set<String> indexes,
    @JsonProperty("fieldsHash") @Nullable String fieldsHash,
    @JsonProperty("flagSetIn") SetIn flagSetIn,
    @JsonUnwrapped DeleteContext deletes,
    @JsonIgnore Sections sections) {
  public static final TableState NONE =
      new TableState(
          Map.of(), Map.of(), Set.of(), null, SetIn.NOWHERE, DeleteContext.NONE, Sections.NONE);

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
    flagSetIn = requireNonNullElse(flagSetIn, SetIn.NOWHERE);
    sections = requireNonNullElse(sections, Sections.NONE);
  }

  @JsonAnyGetter
  Map<String, CheckpointSection> storedSections() {
    return sections.byName();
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
    return new TableState(others, protection, indexes, fieldsHash, flagSetIn, deletes, sections);
  }

  public TableState withProtection(Map<String, String> entries) {
    return new TableState(columns, entries, indexes, fieldsHash, flagSetIn, deletes, sections);
  }

  /** With a null mark, the field's column may hold plain values. */
  public TableState withProtection(String field, @Nullable String mark) {
    Map<String, String> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    entries.putAll(protection);
    entries.compute(field, (name, before) -> mark);
    return withProtection(entries);
  }

  /** Once the table has these indexes, and its fields are published. */
  public TableState aligned(Set<String> indexed, String published) {
    return new TableState(columns, protection, indexed, published, flagSetIn, deletes, sections);
  }

  public TableState withFlagSetIn(SetIn place) {
    return new TableState(columns, protection, indexes, fieldsHash, place, deletes, sections);
  }

  public boolean mayHaveFlaggedRows() {
    return flagSetIn != SetIn.NOWHERE;
  }

  public TableState withDeletes(DeleteContext context) {
    return new TableState(columns, protection, indexes, fieldsHash, flagSetIn, context, sections);
  }

  public TableState with(Sections others) {
    return new TableState(columns, protection, indexes, fieldsHash, flagSetIn, deletes, others);
  }

  /**
   * By name, the type of each field whose values the features may have stored outside the table.
   */
  public Map<String, String> storedFields() {
    Map<String, String> types = new TreeMap<>();
    sections.byName().values().forEach(section -> types.putAll(section.storedFields()));
    return types;
  }

  /** Those of them that are base64 fields, whose contents are files. */
  public List<String> storedBlobs() {
    return storedFields().entrySet().stream()
        .filter(field -> field.getValue().equals(FieldDescription.BLOB_TYPE))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Whether {@link #afterDrop} leaves anything. */
  public boolean outlastsDrop() {
    return !storedFields().isEmpty() || !protectedColumns().isEmpty();
  }

  /**
   * What still holds once the table is dropped: its files and versions stay, and its fields stay
   * protected.
   */
  public TableState afterDrop() {
    return NONE.withProtection(protection).with(sections.afterDrop());
  }
}
