package io.sfmirror.checkpoint;

import java.util.Map;
import java.util.Set;

/**
 * What the privacy rules remember of a table, besides the state of its columns.
 *
 * @param watchedFields by {@code Object.Field}, the definitions from which a renamed field is
 *     recognized
 * @param toRecheck the protected columns that have yet to be searched for plain values, as a
 *     restored backup brings back
 * @param predatesDerivedFields whether a release that did not protect derived fields may have
 *     filled their columns
 */
public record PrivacyMarks(
    Map<String, String> watchedFields, Set<String> toRecheck, boolean predatesDerivedFields) {
  public static final PrivacyMarks NONE = new PrivacyMarks(Map.of(), Set.of(), false);

  public PrivacyMarks withRecheckOf(Set<String> columns) {
    return new PrivacyMarks(watchedFields, columns, predatesDerivedFields);
  }
}
