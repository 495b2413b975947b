package io.sfmirror.sync;

import io.sfmirror.objects.ReplicatedObject;

/**
 * How the next attempt goes about an object. A failed attempt may show that the describe is
 * outdated, or that a direct load will not work.
 */
public record Approach(ReplicatedObject object, DataPolicy policy, boolean mayLoadDirectly) {
  Approach with(ReplicatedObject other) {
    return new Approach(other, policy, mayLoadDirectly);
  }
}
