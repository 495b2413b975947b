package io.sfmirror.privacy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Treatment;
import io.sfmirror.plan.Backfills;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a table's checkpoint and problems say about the fields that it has stored. */
record StoredFields(Checkpoint checkpoint, List<Problem> problems) {
  /** For an object without a table. Its checkpoint is an empty one. */
  static final StoredFields NONE = new StoredFields(Checkpoint.fresh("", Map.of()), List.of());

  /** The checkpoint does not count if it is of another object. */
  static StoredFields of(ConfiguredObject object, Checkpoints all) {
    Checkpoint checkpoint = all.evenIfDropped(object.table());
    return new StoredFields(
        checkpoint != null && checkpoint.object().equalsIgnoreCase(object.name())
            ? checkpoint
            : NONE.checkpoint,
        all.problemsOf(object.table()));
  }

  /** Whether the table has yet to be filled with the field that tells which rows are meant. */
  boolean lacksConditionOf(Cells cells) {
    Cells.Condition condition = cells.condition();
    // A rule on DataType only backs up the rules on Field, so a missing DataType does not matter.
    if (condition == null || condition.field().equals(FieldHistory.DATA_TYPE)) {
      return false;
    }
    return !checkpoint.filledFields().containsKey(condition.field())
        || Backfills.awaitingBackfill(checkpoint).contains(condition.field());
  }

  Set<String> names() {
    return ColumnNames.storedFields(checkpoint);
  }

  /** Empty if the checkpoint does not have it. */
  String typeOf(String field) {
    return checkpoint
        .tableState()
        .storedFields()
        .getOrDefault(field, Backfills.typeIn(checkpoint.filledFields().getOrDefault(field, "")));
  }

  /** Whether a sync has worked on the table, even if init has recreated it since. */
  boolean hasSynced() {
    return checkpoint.position() != null
        || checkpoint.loading() != null
        || checkpoint.tableState().outlastsDrop();
  }

  boolean predatesDerivedFields() {
    return PrivacyState.of(checkpoint).predatesDerivedFields();
  }

  List<String> protectedColumns() {
    return checkpoint.tableState().protectedColumns();
  }

  /** The protection that the stored values have. */
  Treatment treatmentOf(Cells cells) {
    return treatmentIn(checkpoint, cells.toString());
  }

  static Treatment treatmentIn(Checkpoint checkpoint, String key) {
    TableState state = checkpoint.tableState();
    return state.isHashed(key)
        ? Treatment.HASH
        : TableState.EMPTY.equals(state.protection().get(key)) ? Treatment.EXCLUDE : Treatment.NONE;
  }

  /** It holds until its lifting is accepted, whatever the rules say. */
  Treatment inForce(Cells cells) {
    return isAccepted(ProblemKind.LIFTED_PROTECTION, cells) ? Treatment.NONE : treatmentOf(cells);
  }

  boolean isAccepted(ProblemKind kind, Cells cells) {
    return Problem.find(kind, problems)
        .map(Problem::accepted)
        .filter(accepted -> has(accepted, cells))
        .isPresent();
  }

  /** Whether an earlier run has held them as a new field, and nobody has accepted that. */
  boolean isStillWaiting(Cells cells) {
    return isListedIn(ProblemKind.NEW_FIELD, cells) && !isAccepted(ProblemKind.NEW_FIELD, cells);
  }

  boolean isListedIn(ProblemKind kind, Cells cells) {
    return Problem.find(kind, problems).filter(hold -> has(hold.extent(), cells)).isPresent();
  }

  boolean hasAcceptedNewFields() {
    return Problem.find(ProblemKind.NEW_FIELD, problems).filter(Problem::isAccepted).isPresent();
  }

  /** Whether anything is protected or held that the config's rules need not explain. */
  boolean hasProtection() {
    return !protectedColumns().isEmpty()
        || Problem.find(ProblemKind.NEW_FIELD, problems).isPresent();
  }

  private static boolean has(Problem.Extent extent, Cells cells) {
    return extent.items().stream().anyMatch(cells.toString()::equalsIgnoreCase);
  }
}
