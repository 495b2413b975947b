package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep.Task;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tracks back-fills in a checkpoint's {@code filledFields}. A filled field has its signature there,
 * and one that the current pass is filling has its signature behind a prefix.
 *
 * <p>Any change that makes a column's values outdated also replaces that entry. So a field that is
 * changed, hidden or dropped halfway through a pass does not count as filled at its end.
 */
public final class FillMarks {
  private static final String FILLING = "filling:";
  private static final String UNFILLED = "unfilled";

  private FillMarks() {}

  /** The unfilled fields that the current pass is filling. */
  static List<FieldDescription> beingFilled(ReplicatedObject object, Checkpoint checkpoint) {
    if (!checkpoint.upkeep().isUnderWay(Task.BACKFILL)) {
      return List.of();
    }
    Map<String, String> signatures = object.fieldSignatures();
    return object.fields().stream()
        .filter(
            field ->
                (FILLING + signatures.get(field.name()))
                    .equals(checkpoint.filledFields().get(field.name())))
        .toList();
  }

  /** The unfilled fields that need a new pass. */
  static List<FieldDescription> notBegun(ReplicatedObject object, Checkpoint checkpoint) {
    List<FieldDescription> fields =
        new ArrayList<>(object.unfilledFields(checkpoint.filledFields()));
    fields.removeAll(beingFilled(object, checkpoint));
    return fields;
  }

  /** By field name, the entries that stand in for the signatures of unfilled fields. */
  public static Map<String, String> ofUnfilled(ReplicatedObject object, Checkpoint checkpoint) {
    Map<String, String> marks = entries(object, beingFilled(object, checkpoint), FILLING);
    notBegun(object, checkpoint).forEach(field -> marks.put(field.name(), UNFILLED));
    return marks;
  }

  static Checkpoint begun(ReplicatedObject object, Checkpoint checkpoint) {
    return with(
        checkpoint, entries(object, object.unfilledFields(checkpoint.filledFields()), FILLING));
  }

  static Checkpoint finished(ReplicatedObject object, Checkpoint checkpoint) {
    return with(checkpoint, entries(object, beingFilled(object, checkpoint), ""));
  }

  private static Map<String, String> entries(
      ReplicatedObject object, List<FieldDescription> fields, String prefix) {
    Map<String, String> signatures = object.fieldSignatures();
    Map<String, String> entries = new TreeMap<>();
    fields.forEach(field -> entries.put(field.name(), prefix + signatures.get(field.name())));
    return entries;
  }

  private static Checkpoint with(Checkpoint checkpoint, Map<String, String> entries) {
    Map<String, String> all = new TreeMap<>(checkpoint.filledFields());
    all.putAll(entries);
    return checkpoint.withFields(all, checkpoint.pendingRetypes());
  }
}
