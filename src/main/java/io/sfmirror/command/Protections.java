package io.sfmirror.command;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.sync.DataPolicy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Asks the policy about each object's values, and gets the describes of the other objects that its
 * answer depends on.
 *
 * @param describeParents describes those of the objects that have not been tried yet. False if
 *     there are none.
 */
record Protections(
    DataPolicy policy, DataPolicy.OrgContext context, Predicate<Set<String>> describeParents) {
  /** With the describes that are at hand. */
  Protection of(ObjectDescription describe, ConfiguredObject object) {
    return policy.protectionOf(describe, object, context);
  }

  /**
   * By object name, for those that are described. Which other describes are needed shows only level
   * by level, as a parent's formula may read another.
   */
  Map<String, Protection> of(List<ConfiguredObject> objects) {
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
