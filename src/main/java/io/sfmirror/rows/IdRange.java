package io.sfmirror.rows;

import org.jspecify.annotations.Nullable;

/**
 * The Ids above {@code after} and up to {@code upTo}, in Salesforce's order. A null bound is open.
 */
public record IdRange(@Nullable String after, @Nullable String upTo) {
  public static final IdRange ALL = new IdRange(null, null);
}
