package io.sfmirror.privacy;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonRootName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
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
@JsonRootName("privacy")
public record PrivacyState(
    @JsonProperty("watchedFields") Map<String, String> watchedFields,
    @JsonProperty("waitingRows") Set<String> waitingRows,
    @JsonProperty("toRecheck") Set<String> toRecheck,
    @JsonProperty("predatesDerivedFields") boolean predatesDerivedFields)
    implements CheckpointSection {
  public static final PrivacyState NONE = new PrivacyState(Map.of(), Set.of(), Set.of(), false);

  public static final CheckpointSection.Type TYPE =
      new CheckpointSection.Type(PrivacyState.class, PrivacyState::upgrade);

  /**
   * Older checkpoints have these facts directly under "table", and "derivedProtected" in place of
   * "predatesDerivedFields", with the opposite meaning.
   */
  private static void upgrade(ObjectNode checkpoint) {
    ObjectNode table = checkpoint.withObjectProperty("table");
    ObjectNode section = table.deepCopy().retain("watchedFields", "waitingRows", "toRecheck");
    if (!checkpoint.path("derivedProtected").asBoolean()) {
      section.put("predatesDerivedFields", true);
    }
    if (!section.isEmpty()) {
      table.set("privacy", section);
    }
  }

  static PrivacyState of(Checkpoint checkpoint) {
    return checkpoint.section(PrivacyState.class).orElse(NONE);
  }

  /** A table that has never had a rule gets no section. */
  Checkpoint storedIn(Checkpoint checkpoint) {
    return equals(of(checkpoint)) ? checkpoint : checkpoint.with(this);
  }

  PrivacyState withRecheckOf(Set<String> columns) {
    return new PrivacyState(watchedFields, waitingRows, columns, predatesDerivedFields);
  }
}
