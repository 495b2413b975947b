package io.sfmirror.describe;

import org.jspecify.annotations.Nullable;

/** Gives the describe of an object, or null if there is none to be had. */
public interface Describes {
  @Nullable ObjectDescription find(String object);
}
