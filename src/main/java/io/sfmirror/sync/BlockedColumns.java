package io.sfmirror.sync;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Lists;
import java.util.List;

/**
 * Someone's lock, such as a reader's open transaction, keeps new fields from getting their columns.
 * The object's changes can still go into the columns that exist.
 */
final class BlockedColumns extends Failure {
  private static final int MOST_NAMED = 10;

  private final List<FieldDescription> fields;

  private BlockedColumns(List<FieldDescription> fields, DatabaseFailure cause) {
    super(cause.code(), cause.getMessage(), "", cause);
    this.fields = fields;
  }

  /** The failure itself, unless leaving out new fields may get around it. */
  static Failure ifNewFieldsAreBlocked(DatabaseFailure failure, LockedObject locked) {
    ObjectTable table = locked.table();
    if (!failure.isBlockedAlter() || !table.wasWrittenBySfmirror()) {
      return failure;
    }
    List<RowsTable> written =
        table.spec().hasCopy()
            ? table.withCopy().filter(RowsTable::exists).toList()
            : List.of(table);
    List<FieldDescription> fields =
        locked.object().fields().stream()
            .filter(field -> written.stream().anyMatch(rows -> !rows.hasColumn(field.name())))
            .toList();
    return !fields.isEmpty() && fields.stream().allMatch(locked.object()::canDoWithout)
        ? new BlockedColumns(fields, failure)
        : failure;
  }

  List<FieldDescription> fields() {
    return fields;
  }

  /** What the run reports once it has done without them. */
  Failure afterCommit() {
    return prefixed(
        "Its changes are committed, but without %s, which a later run adds and back-fills."
            .formatted(
                Lists.abridged(fields.stream().map(FieldDescription::name).toList(), MOST_NAMED)));
  }

  @Override
  public boolean isTransient() {
    return true;
  }
}
