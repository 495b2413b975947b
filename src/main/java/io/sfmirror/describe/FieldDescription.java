package io.sfmirror.describe;

import io.sfmirror.rows.Ids;
import org.jspecify.annotations.Nullable;

/**
 * One field of a describe.
 *
 * @param type Salesforce's name for the type, such as {@code currency}
 * @param length the declared length in characters, or 0
 * @param compound the field that this one is a part of
 */
public record FieldDescription(
    String name,
    String label,
    String type,
    int length,
    boolean filterable,
    boolean calculated,
    @Nullable String formula,
    @Nullable String compound) {

  public ValueKind kind() {
    return switch (type) {
      // A lookup to an external object holds that system's key, of any length.
      case "id", "reference" -> length > Ids.LENGTH ? ValueKind.TEXT : ValueKind.ID;
      case "boolean" -> ValueKind.BOOLEAN;
      case "int", "long" -> ValueKind.INTEGER;
      case "double", "currency", "percent" -> ValueKind.DECIMAL;
      case "date" -> ValueKind.DATE;
      case "datetime" -> ValueKind.DATETIME;
      case "time" -> ValueKind.TIME;
      default -> ValueKind.TEXT;
    };
  }

  public boolean is(String other) {
    return name.equalsIgnoreCase(other);
  }

  public boolean isCompound() {
    return type.equals("address") || type.equals("location");
  }

  public boolean isBlob() {
    return type.equals("base64");
  }

  /** Nested values, which Bulk API refuses. */
  public boolean isStructured() {
    return type.equals("json") || type.equals("complexvalue");
  }
}
