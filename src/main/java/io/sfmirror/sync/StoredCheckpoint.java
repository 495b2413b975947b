package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ReplicatedObject;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the checkpoint that is stored under a table's name still speaks for that table.
 */
public final class StoredCheckpoint {
  private StoredCheckpoint() {}

  /**
   * The checkpoint to go by. The stored one does not count if its table was dropped, or another has
   * taken the name.
   */
  public static Checkpoint effective(
      ReplicatedObject object, ObjectTable table, @Nullable Checkpoint stored) {
    if (stored == null
        || !(table.wasWrittenBySfmirror() || isBeingTakenOver(object, table, stored))) {
      TableState kept = keptAfterDrop(object, stored);
      // Another's table of that name may hold plain values.
      return Checkpoint.fresh(object.name(), object.fieldSignatures())
          .with(table.exists() ? kept.withProtection(Map.of()) : kept);
    }
    if (!stored.object().equalsIgnoreCase(object.name())) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table %s holds %s rows, and %s would collide with them."
              .formatted(object.table().name(), stored.object(), object.name()),
          "Give it another 'table', or recreate the table with init --drop.");
    }
    return hasSameCase(table, stored) ? stored : checkpointAfterChangeOfCase(object, table);
  }

  /** What the checkpoint of a dropped table still says of the object's versions and files. */
  public static TableState keptAfterDrop(ReplicatedObject object, @Nullable Checkpoint stored) {
    return stored != null && stored.object().equalsIgnoreCase(object.name())
        ? stored.tableState().afterDrop()
        : TableState.NONE;
  }

  /** Throws if the table's columns were named under another {@code identifierCase}. */
  public static void requireSameCase(ObjectTable table, Checkpoint stored, String name) {
    if (!hasSameCase(table, stored)) {
      throw Names.changeOfCase(name);
    }
  }

  /** A table such as sf_account has one name in lower and in snake case, and other columns. */
  private static boolean hasSameCase(ObjectTable table, Checkpoint stored) {
    boolean wasSnakeCase = !stored.tableState().columns().isEmpty();
    return stored.filledFields().isEmpty()
        || wasSnakeCase == table.columnNames().names().isSnakeCase();
  }

  /**
   * Refused, unless the table was taken over in the wrong case and still has its snake case
   * columns. It is then taken over anew. The old stamp column stopped updating along with the
   * others, so a reconcile finds the outdated rows.
   */
  private static Checkpoint checkpointAfterChangeOfCase(
      ReplicatedObject object, ObjectTable table) {
    if (table.columnNames().names().isSnakeCase()
        && UnmatchedColumns.hasTwoSpellings(object, table)) {
      return Checkpoint.fresh(object.name(), object.fieldSignatures());
    }
    throw Names.changeOfCase(object.table().name());
  }

  /**
   * On MySQL each ALTER commits by itself, and sfmirror's own columns come last. A take-over that
   * dies after adding the column Phone leaves a table that still looks like another tool's, and
   * only the checkpoint says that Phone is unfilled.
   */
  private static boolean isBeingTakenOver(
      ReplicatedObject object, ObjectTable table, Checkpoint stored) {
    return table.exists()
        && stored.object().equalsIgnoreCase(object.name())
        && stored.position() == null
        && stored.loading() == null;
  }
}
