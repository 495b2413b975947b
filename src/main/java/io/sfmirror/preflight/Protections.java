package io.sfmirror.preflight;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Asks the features about each object's values, and gets the describes of the other objects that
 * their answer depends on.
 *
 * @param describeParents describes those of the objects that have not been tried yet. False if
 *     there are none.
 */
public record Protections(
    List<? extends DescribeHooks> features,
    OrgContext context,
    Predicate<Set<String>> describeParents) {
  /** With the describes that are at hand. */
  public Protection of(ObjectDescription describe, ConfiguredObject object) {
    return features.stream()
        .flatMap(feature -> feature.protectionOf(describe, object, context).stream())
        .findFirst()
        .orElse(Protection.NONE);
  }

  /**
   * By object name, for those that are described. Which other describes are needed shows only level
   * by level, as a parent's formula may read another.
   */
  public Map<String, Protection> of(List<ConfiguredObject> objects) {
    while (true) {
      Map<String, Protection> decided = new HashMap<>();
      for (ConfiguredObject object : objects) {
        ObjectDescription describe = context.describes().find(object.name());
        if (describe != null) {
          decided.put(object.name(), of(describe, object));
        }
      }
      Set<String> undescribed =
          decided.values().stream()
              .flatMap(protection -> protection.otherObjects().stream())
              .filter(other -> context.describes().find(other) == null)
              .collect(toSet());
      if (undescribed.isEmpty() || !describeParents.test(undescribed)) {
        return decided;
      }
    }
  }
}
