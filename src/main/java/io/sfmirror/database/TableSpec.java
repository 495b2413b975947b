package io.sfmirror.database;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a target table should hold.
 *
 * @param fields the Id first
 * @param version the stamp that tells which of two copies of a row is newer
 * @param stamps the fields that get an index
 */
public record TableSpec(
    String name,
    String workName,
    String label,
    List<FieldDescription> fields,
    @Nullable FieldDescription version,
    List<FieldDescription> stamps,
    DeleteMode deletes) {
  public static final String IS_DELETED = "IsDeleted";

  /**
   * Fields that stay in the first part of a wide object, as statements about whole rows use them.
   */
  boolean isEssential(FieldDescription field) {
    return field.is(Column.ID)
        || field.is(IS_DELETED)
        || field.equals(version)
        || stamps.contains(field);
  }
}
