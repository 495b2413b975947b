package io.sfmirror.objects;

import io.sfmirror.describe.FieldDescription;

/**
 * A text column that a feature fills, and no query does. It stands for a field, and is always in
 * the main part of a wide table.
 *
 * @param suffix is added to the name that the field's column would have; empty for that column
 *     itself
 */
public record AddedColumn(FieldDescription field, String suffix, int length, String comment) {
  public String nameIn(ColumnNames columns) {
    return columns.names().withSuffix(columns.of(field.name()), suffix);
  }
}
