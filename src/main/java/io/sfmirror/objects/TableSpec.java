package io.sfmirror.objects;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an object's table should hold.
 *
 * @param workName the name of its work table
 * @param keyPrefix the first three characters of its Ids, if Salesforce names them
 * @param fields the Id first
 * @param indexes the fields that the config wants indexed, besides the stamps
 * @param keepsFlaggedRows whether deletes spare the rows that are flagged as deleted
 * @param copyTable the table into which every commit also copies whole rows; null for none
 * @param details what the features have worked out about the object, each in types of its own
 */
public record TableSpec(
    String object,
    String name,
    String workName,
    String label,
    @Nullable String keyPrefix,
    List<FieldDescription> fields,
    ChangeFields changeFields,
    ColumnNames columns,
    List<FieldDescription> indexes,
    DeleteMode deletes,
    boolean keepsFlaggedRows,
    Protection protection,
    @Nullable String copyTable,
    List<AddedColumn> addedColumns,
    List<java.lang.Record> details) {
  public static final String IS_DELETED = "IsDeleted";

  /** For work that needs only the table's name and its Ids, and no other column. */
  public static TableSpec ofIdsOnly(String object, String table, Names names) {
    return withoutFields(object, table, ColumnNames.remembered(names, List.of(), null));
  }

  /** For work on a table's stored rows that needs no describe, and so no Salesforce. */
  public static TableSpec withoutFields(String object, String table, ColumnNames columns) {
    return new TableSpec(
        object,
        table,
        table,
        object,
        null,
        List.of(),
        new ChangeFields(null, null, null),
        columns,
        List.of(),
        DeleteMode.IGNORE,
        true,
        Protection.NONE,
        null,
        List.of(),
        List.of());
  }

  TableSpec with(ChangeFields others, List<java.lang.Record> otherDetails) {
    return new TableSpec(
        object,
        name,
        workName,
        label,
        keyPrefix,
        fields,
        others,
        columns,
        indexes,
        deletes,
        keepsFlaggedRows,
        protection,
        copyTable,
        addedColumns,
        otherDetails);
  }

  /** An entry of {@code details}, for a new field whose column could not be added in this run. */
  private record Postponed(FieldDescription field) {}

  TableSpec postponing(List<FieldDescription> blocked) {
    Predicate<FieldDescription> stays = field -> !blocked.contains(field);
    return new TableSpec(
        object,
        name,
        workName,
        label,
        keyPrefix,
        fields.stream().filter(stays).toList(),
        changeFields,
        columns,
        indexes.stream().filter(stays).toList(),
        deletes,
        keepsFlaggedRows,
        protection,
        copyTable,
        addedColumns,
        Stream.concat(details.stream(), blocked.stream().map(Postponed::new)).toList());
  }

  /** The new fields that this run leaves out, as their columns could not be added. */
  public List<FieldDescription> postponedFields() {
    return details(Postponed.class).stream().map(Postponed::field).toList();
  }

  public <T> List<T> details(Class<T> type) {
    return details.stream().filter(type::isInstance).map(type::cast).toList();
  }

  public boolean hasCopy() {
    return copyTable != null;
  }

  /**
   * The fields that have a column: those that are read by queries, and then those of the added
   * columns.
   */
  public List<FieldDescription> fieldsWithColumns() {
    return Stream.concat(fields.stream(), addedColumns.stream().map(AddedColumn::field).distinct())
        .toList();
  }

  /** Changes whenever sfmirror_objects, sfmirror_fields or sfmirror_picklists would. */
  public String fieldsHash() {
    StringBuilder text = new StringBuilder(label);
    appendTabbed(text, keyPrefix);
    for (FieldDescription field : fieldsWithColumns()) {
      FieldDescription.Notes notes = field.notes();
      text.append('\n').append(field.name());
      appendTabbed(text, field.label(), field.type(), field.hashed(), field.formula());
      appendTabbed(text, notes.helpText(), notes.referenceTo());
      for (FieldDescription.PicklistValue entry : notes.picklist()) {
        appendTabbed(text, entry.value(), entry.label(), entry.active());
      }
    }
    return Hashes.hex(text.toString());
  }

  private static void appendTabbed(StringBuilder text, @Nullable Object... values) {
    for (Object value : values) {
      text.append('\t').append(value);
    }
  }
}
