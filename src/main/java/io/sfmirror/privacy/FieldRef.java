package io.sfmirror.privacy;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import org.jspecify.annotations.Nullable;

/**
 * A field of some object. It may be known only by its name, as when it is hidden from the user.
 *
 * @param type empty if it is not known
 * @param describe that of its object, if there is one
 * @param description null unless that describe has the field
 */
record FieldRef(
    String object,
    String name,
    String type,
    @Nullable ObjectDescription describe,
    @Nullable FieldDescription description) {
  static FieldRef of(ObjectDescription describe, FieldDescription field) {
    return new FieldRef(describe.name(), field.name(), field.type(), describe, field);
  }

  /** {@code assumedType} counts if the describe does not have the field. */
  static FieldRef named(
      String object, @Nullable ObjectDescription describe, String name, String assumedType) {
    FieldDescription field = describe == null ? null : describe.field(name);
    if (describe != null && field != null) {
      return of(describe, field);
    }
    return new FieldRef(object, name, assumedType, describe, null);
  }

  /** Another field of the same object. */
  FieldRef sibling(String other, String assumedType) {
    return named(object, describe, other, assumedType);
  }

  boolean isOf(String otherObject) {
    return object.equalsIgnoreCase(otherObject);
  }

  boolean matches(FieldRule rule) {
    if (describe != null && description != null) {
      return rule.matches(describe, description);
    }
    return rule.matchesUndescribed(object, name, type);
  }

  ValueKind kind() {
    return description != null ? description.kind() : FieldDescription.kindOf(type, 0);
  }

  @Override
  public String toString() {
    return object + "." + name;
  }
}
