package io.sfmirror.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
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
@JsonRootName("history")
public record HistoryState(
    @JsonProperty("fields") Map<String, String> fieldTypes,
    @JsonProperty("caughtUp") boolean isCaughtUp,
    @JsonProperty("prunedUpTo") @Nullable Instant prunedUpTo,
    @JsonProperty("keep") @Nullable Duration keep)
    implements CheckpointSection {
  public static final HistoryState NONE = new HistoryState(Map.of(), false, null, null);

  static HistoryState of(Checkpoint checkpoint) {
    return checkpoint.section(HistoryState.class).orElse(NONE);
  }

  @Override
  public Map<String, String> storedFields() {
    return fieldTypes;
  }

  @Override
  public HistoryState afterDrop() {
    return caughtUp(false);
  }

  public HistoryState withFields(List<FieldDescription> fields) {
    Map<String, String> all = new TreeMap<>(fieldTypes);
    fields.forEach(field -> all.put(field.name(), field.type()));
    return new HistoryState(all, isCaughtUp, prunedUpTo, keep);
  }

  HistoryState caughtUp(boolean caughtUp) {
    return new HistoryState(fieldTypes, caughtUp, prunedUpTo, keep);
  }

  HistoryState pruned(Instant upTo) {
    return new HistoryState(fieldTypes, isCaughtUp, upTo, keep);
  }

  public HistoryState keeping(@Nullable Duration time) {
    return new HistoryState(fieldTypes, isCaughtUp, prunedUpTo, time);
  }
}
