package io.sfmirror.describe;

import org.jspecify.annotations.Nullable;

/** One entry of the org's list of objects. */
public record ObjectSummary(String name, boolean queryable, boolean hidden, boolean hasDeleteLog) {

  /** Why the list alone rules this object out, or null. */
  public @Nullable String obstacle() {
    if (!queryable) {
      return "Salesforce does not allow queries on it";
    }
    return hidden ? "Salesforce marks it as deprecated and hidden" : null;
  }
}
