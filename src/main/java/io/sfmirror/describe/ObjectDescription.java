package io.sfmirror.describe;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The describe of one object.
 *
 * @param updateable whether this user may edit its rows
 * @param mayHaveScopingRule whether a rule may hide rows from queries that do not ask for
 *     everything
 */
public record ObjectDescription(
    String name,
    String label,
    boolean hasDeleteLog,
    boolean updateable,
    boolean mayHaveScopingRule,
    List<FieldDescription> fields) {

  public List<String> fieldNames() {
    return fields.stream().map(FieldDescription::name).toList();
  }

  public @Nullable FieldDescription field(String fieldName) {
    return fields.stream().filter(field -> field.is(fieldName)).findFirst().orElse(null);
  }

  /**
   * The compound field that this one is a part of, unless that has a value of its own, as Name has.
   */
  public @Nullable FieldDescription addressOrLocationOf(FieldDescription part) {
    FieldDescription whole = part.compound() == null ? null : field(part.compound());
    return whole != null && whole.isCompound() ? whole : null;
  }
}
