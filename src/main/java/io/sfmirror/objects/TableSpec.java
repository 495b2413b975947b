package io.sfmirror.objects;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an object's table should hold.
 *
 * @param workName the name of its work table
 * @param fields the Id first
 * @param version the stamp that tells which of two copies of a row is newer
 * @param stamps the fields that get an index
 */
public record TableSpec(
    String object,
    String name,
    String workName,
    String label,
    List<FieldDescription> fields,
    @Nullable FieldDescription version,
    List<FieldDescription> stamps,
    DeleteMode deletes) {
  public static final String IS_DELETED = "IsDeleted";
}
