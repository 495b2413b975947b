package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.LockedTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Backfills;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import java.util.List;

/**
 * Notices encrypted fields that arrive as masks, such as ****1234, because the user lacks View
 * Encrypted Data.
 */
public record Masks(ReplicatedObject object, LockedTable table, Source source, Problems problems) {
  public static Masks of(LockedObject locked) {
    return new Masks(locked.object(), locked.table(), locked.source(), locked.problems());
  }

  /** After rows have been written. A field that no row has a value of is no problem. */
  public void note() {
    List<String> known =
        problems
            .find(ProblemKind.MASKED_FIELD)
            .map(problem -> problem.extent().items())
            .orElse(List.of());
    List<String> masked =
        object.fields().stream()
            .filter(source::arrivesMasked)
            .map(FieldDescription::name)
            .filter(field -> known.contains(field) || table.holdsValuesOf(field))
            .toList();
    if (!masked.isEmpty()) {
      problems.raise(
          Problem.of(
              ProblemKind.MASKED_FIELD,
              Extent.of(masked),
              "Salesforce does not confirm that the user has View Encrypted Data. Without it, masks"
                  + " such as ****1234 are stored as the values of "
                  + String.join(", ", masked)
                  + ". Grant it, and the next sync reads the real values; or leave the field out."
                  + Problems.orAccept(ProblemKind.MASKED_FIELD, object.name())));
    }
  }

  /**
   * Once no masks arrive any more, has those columns back-filled. Returns the checkpoint, which it
   * saves.
   */
  Checkpoint refillIfUnmasked(Checkpoint checkpoint) {
    Problem problem = problems.find(ProblemKind.MASKED_FIELD).orElse(null);
    if (problem == null
        || object.fields().stream()
            .filter(field -> problem.extent().items().contains(field.name()))
            .anyMatch(source::arrivesMasked)) {
      return checkpoint;
    }
    Checkpoint refilling = checkpoint;
    for (String field : problem.extent().items()) {
      refilling = Backfills.emptied(refilling, field);
    }
    table.save(refilling);
    problems.close(ProblemKind.MASKED_FIELD);
    return refilling;
  }
}
