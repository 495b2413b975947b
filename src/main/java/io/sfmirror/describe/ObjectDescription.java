package io.sfmirror.describe;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The describe of one object. */
public record ObjectDescription(
    String name, String label, boolean hasDeleteLog, List<FieldDescription> fields) {

  public List<String> fieldNames() {
    return fields.stream().map(FieldDescription::name).toList();
  }

  public @Nullable FieldDescription field(String fieldName) {
    return fields.stream().filter(field -> field.is(fieldName)).findFirst().orElse(null);
  }
}
