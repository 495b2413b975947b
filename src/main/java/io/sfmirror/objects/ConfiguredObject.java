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
  public ConfiguredObject asNamed() {
    return new ConfiguredObject(name, table, settings, true, summary);
  }
}
