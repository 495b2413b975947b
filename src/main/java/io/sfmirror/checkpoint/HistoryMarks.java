package io.sfmirror.checkpoint;

import io.sfmirror.describe.FieldDescription;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a table's versions. This outlasts the key {@code history} and the table itself,
 * so that privacy rules still reach them.
 *
 * @param fieldTypes by name, the type of every field that the versions may have values of
 * @param isCaughtUp whether the current versions were once made equal to the table, and every
 *     commit since has written its versions
 * @param prunedUpTo the versions that had ended by then were removed; null if none ever were
 * @param keep the {@code keepHistory} that is in force; null for all versions
 */
public record HistoryMarks(
    Map<String, String> fieldTypes,
    boolean isCaughtUp,
    @Nullable Instant prunedUpTo,
    @Nullable Duration keep) {
  public static final HistoryMarks NONE = new HistoryMarks(Map.of(), false, null, null);

  public HistoryMarks withFields(List<FieldDescription> fields) {
    Map<String, String> all = new TreeMap<>(fieldTypes);
    fields.forEach(field -> all.put(field.name(), field.type()));
    return new HistoryMarks(all, isCaughtUp, prunedUpTo, keep);
  }

  public HistoryMarks caughtUp(boolean caughtUp) {
    return new HistoryMarks(fieldTypes, caughtUp, prunedUpTo, keep);
  }

  public HistoryMarks pruned(Instant upTo) {
    return new HistoryMarks(fieldTypes, isCaughtUp, upTo, keep);
  }

  public HistoryMarks keeping(@Nullable Duration time) {
    return new HistoryMarks(fieldTypes, isCaughtUp, prunedUpTo, time);
  }
}
