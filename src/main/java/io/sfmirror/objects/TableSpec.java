package io.sfmirror.objects;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What an object's table should hold.
 *
 * @param workName the name of its work table
 * @param fields the Id first
 * @param indexes the fields that the config wants indexed, besides the stamps
 * @param keepsFlaggedRows whether deletes spare the rows that are flagged as deleted
 * @param keepsVersions whether every commit also writes the rows' versions
 * @param files the base64 fields that get a column for their file's path, and one for its SHA-256
 */
public record TableSpec(
    String object,
    String name,
    String workName,
    String label,
    List<FieldDescription> fields,
    ChangeFields changeFields,
    ColumnNames columns,
    List<FieldDescription> indexes,
    DeleteMode deletes,
    boolean keepsFlaggedRows,
    Protection protection,
    boolean keepsVersions,
    List<FileField> files) {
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
        List.of(),
        new ChangeFields(null, null, null),
        columns,
        List.of(),
        DeleteMode.IGNORE,
        true,
        Protection.NONE,
        false,
        List.of());
  }

  TableSpec with(ChangeFields others) {
    return new TableSpec(
        object,
        name,
        workName,
        label,
        fields,
        others,
        columns,
        indexes,
        deletes,
        keepsFlaggedRows,
        protection,
        keepsVersions,
        files);
  }

  /** The fields that have a column: those that are read by queries, and then those of files. */
  public List<FieldDescription> fieldsWithColumns() {
    return Stream.concat(fields.stream(), files.stream().map(FileField::field)).toList();
  }

  public Set<String> fileFieldNames() {
    return files.stream().map(FileField::name).collect(toSet());
  }

  /** Changes whenever sfmirror_fields or sfmirror_picklists would. */
  public String fieldsHash() {
    StringBuilder text = new StringBuilder(label);
    for (FieldDescription field : fieldsWithColumns()) {
      text.append('\n')
          .append(field.name())
          .append('\t')
          .append(field.label())
          .append('\t')
          .append(field.type());
      text.append('\t').append(field.hashed()).append('\t').append(field.formula());
      text.append('\t')
          .append(field.notes().helpText())
          .append('\t')
          .append(field.notes().referenceTo());
      for (FieldDescription.PicklistValue entry : field.notes().picklist()) {
        text.append('\t')
            .append(entry.value())
            .append('\t')
            .append(entry.label())
            .append('\t')
            .append(entry.active());
      }
    }
    return Hashes.hex(text.toString());
  }
}
