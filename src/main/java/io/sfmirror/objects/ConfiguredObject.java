package io.sfmirror.objects;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.describe.ObjectSummary;
import org.jspecify.annotations.Nullable;

/**
 * An object that the config selects, before it is described.
 *
 * @param named whether the user named it, rather than a pattern choosing it
 * @param summary null if the org does not have it, or no longer
 */
public record ConfiguredObject(
    String name,
    String table,
    ObjectSettings settings,
    boolean named,
    @Nullable ObjectSummary summary) {
  /**
   * An object that is only described, for formulas that read it. Its "table" just names the stored
   * describe.
   */
  public static ConfiguredObject parent(
      ObjectSummary object, ObjectSettings defaults, Names names) {
    return new ConfiguredObject(
        object.name(),
        names.derived(names.table(object.name()), "parent"),
        defaults,
        false,
        object);
  }

  public ConfiguredObject asNamed() {
    return new ConfiguredObject(name, table, settings, true, summary);
  }
}
