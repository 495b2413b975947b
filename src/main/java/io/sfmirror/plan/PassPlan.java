package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one pass of upkeep reads. All of its tasks share one query, so each row is read once.
 *
 * @param readsMissing whether the reconcile also reads the rows that the table lacks
 * @param readsIncomplete whether it also reads rows that are missing from one of the tables into
 *     which a wide object is split. Not while a field is unfilled, as that may have just added such
 *     a table.
 * @param unfilled fields that are new, changed, or back after being hidden
 * @param computed formula fields whose refresh is due
 * @param compared the other fields whose values it compares
 */
public record PassPlan(
    ReplicatedObject object,
    boolean reconciles,
    boolean readsMissing,
    boolean readsIncomplete,
    List<FieldDescription> unfilled,
    List<FieldDescription> computed,
    List<FieldDescription> compared) {

  /**
   * For the pass that the checkpoint has under way. {@code arrivesMasked} picks the fields whose
   * stored values must not be replaced by what a comparison reads.
   */
  public static PassPlan of(
      ReplicatedObject object, Checkpoint checkpoint, Predicate<FieldDescription> arrivesMasked) {
    Upkeep upkeep = checkpoint.upkeep();
    return new PassPlan(
        object,
        upkeep.isUnderWay(Kind.RECONCILE),
        upkeep.isUnderWay(Kind.MISSING_ROWS),
        object.unfilledFields(checkpoint.filledFields()).isEmpty(),
        upkeep.isUnderWay(Kind.BACKFILL) ? Backfills.beingFilled(object, checkpoint) : List.of(),
        upkeep.isUnderWay(Kind.FORMULA_REFRESH) ? object.refreshedFields() : List.of(),
        compared(object, checkpoint)
            .filter(arrivesMasked.or(object.protection()::keepsStoredValuesOf).negate())
            .toList());
  }

  private static Stream<FieldDescription> compared(ReplicatedObject object, Checkpoint checkpoint) {
    Upkeep upkeep = checkpoint.upkeep();
    if (upkeep.isUnderWay(Kind.ALL_VALUES) || upkeep.isUnderWay(Kind.SLICE)) {
      return object.fields().stream().skip(1);
    }
    // After a gap in the delete logs, nothing else shows which lookups a parent's delete has
    // cleared.
    return upkeep.isUnderWay(Kind.RECONCILE) && checkpoint.deleteContext().logHasGap()
        ? object.lookupsToReplicated().values().stream().flatMap(List::stream).distinct()
        : Stream.of();
  }

  /**
   * The fields that are written without the rest of their row. A stamp never is, as an outdated row
   * would then look current.
   */
  public List<FieldDescription> updatedFields() {
    return Stream.of(unfilled, computed, compared)
        .flatMap(List::stream)
        .distinct()
        .filter(field -> !object.changeFields().all().contains(field))
        .toList();
  }

  /** For the progress display, as in "reconcile, back-fill of industry". */
  public String title(ColumnNames columns) {
    List<String> tasks = new ArrayList<>();
    if (reconciles) {
      tasks.add("reconcile");
    } else if (!compared.isEmpty()) {
      tasks.add("reconcile of a slice's values");
    }
    if (!computed.isEmpty()) {
      tasks.add("formula refresh");
    }
    if (!unfilled.isEmpty()) {
      tasks.add(
          "back-fill of "
              + Lists.abridged(
                  unfilled.stream().map(field -> columns.of(field.name())).toList(), 3));
    }
    return String.join(", ", tasks);
  }

  /**
   * Whether it is a reconcile of a table that is meant to lack rows, and so cares only for those
   * that it has.
   */
  public boolean checksOwnRowsOnly() {
    return reconciles && !readsMissing && !WatermarkRule.wantsEveryRow(object.settings());
  }

  /** The fields that it was begun for may have gone since. */
  public boolean readsNothing() {
    return !reconciles && updatedFields().isEmpty();
  }

  /** Each range adds its bounds to this. */
  public Query query() {
    List<FieldDescription> stamps = reconciles ? object.changeFields().all() : List.of();
    return object.liveRows(
        object.forPartialRead(Stream.concat(stamps.stream(), updatedFields().stream()).toList()));
  }
}
