package io.sfmirror.database.state;

import io.sfmirror.database.schema.StateTable.PrimaryKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of sfmirror_fields. Its key has the column's name, as a field's name may be too long for a
 * key.
 *
 * @param referenceTo the objects that a lookup can lead to, with commas between them
 */
public record PublishedField(
    @PrimaryKey String tableName,
    @PrimaryKey String columnName,
    String objectName,
    String fieldName,
    String label,
    String type,
    @Nullable String referenceTo,
    @Nullable String formula,
    @Nullable String helpText,
    boolean hashed,
    String objectLabel,
    long sortOrder) {
  /** The objects that a lookup can lead to. */
  public List<String> parents() {
    return referenceTo == null ? List.of() : List.of(referenceTo.split(",", -1));
  }
}
