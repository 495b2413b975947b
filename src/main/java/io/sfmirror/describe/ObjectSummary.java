package io.sfmirror.describe;

import org.jspecify.annotations.Nullable;

/**
 * One entry of the org's list of objects.
 *
 * @param keyPrefix the first three characters of its Ids, which stay if it is renamed
 */
public record ObjectSummary(
    String name,
    boolean queryable,
    boolean hidden,
    boolean hasDeleteLog,
    @Nullable String keyPrefix) {

  /** Why the list alone rules this object out, or null. */
  public @Nullable String obstacle() {
    if (!queryable) {
      return "Salesforce does not allow queries on it";
    }
    return hidden ? "Salesforce marks it as deprecated and hidden" : null;
  }
}
