package io.sfmirror.checkpoint;

import java.util.Map;
import java.util.Set;

/**
 * What the privacy rules remember of a table, besides the state of its columns.
 *
 * @param watchedFields by {@code Object.Field}, the definitions from which a renamed field is
 *     recognized
 * @param waitingRows history rows, as in {@code OldValue[Field=X]}, whose values are left out while
 *     their field waits, and so have to be back-filled
 * @param toRecheck the protected columns that have yet to be searched for plain values, as a
 *     restored backup brings back
 * @param predatesDerivedFields whether a release that did not protect derived fields may have
 *     filled their columns
 */
public record PrivacyState(
    Map<String, String> watchedFields,
    Set<String> waitingRows,
    Set<String> toRecheck,
    boolean predatesDerivedFields) {
  public static final PrivacyState NONE = new PrivacyState(Map.of(), Set.of(), Set.of(), false);

  public PrivacyState withRecheckOf(Set<String> columns) {
    return new PrivacyState(watchedFields, waitingRows, columns, predatesDerivedFields);
  }
}
