package io.sfmirror.objects;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import java.util.List;

/**
 * What an object's table should hold.
 *
 * @param workName the name of its work table
 * @param fields the Id first
 */
public record TableSpec(
    String object,
    String name,
    String workName,
    String label,
    List<FieldDescription> fields,
    ChangeFields changeFields,
    DeleteMode deletes) {
  public static final String IS_DELETED = "IsDeleted";

  TableSpec with(ChangeFields others) {
    return new TableSpec(object, name, workName, label, fields, others, deletes);
  }
}
