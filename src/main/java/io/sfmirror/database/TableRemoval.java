package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Lists all that sfmirror keeps for one table, in an order in which it can be removed. The
 * checkpoint comes last, so a removal that dies can be repeated.
 */
public record TableRemoval(ObjectTable table) {
  private static final String WORK = "work tables";
  private static final String STATE = "state";
  private static final int MOST_NAMED = 30;

  /** It changes nothing, and throws if something is in the way. */
  public List<Removal> plan(@Nullable Checkpoint checkpoint) {
    table
        .withCopy()
        .filter(RowsTable::wasCreatedBySfmirror)
        .forEach(rows -> requireNoDataOfTheUsers(rows, checkpoint));
    List<Removal> removals = new ArrayList<>();
    // Files come first, as the folder's owner is known by the table.
    table.followers(checkpoint).stream()
        .sorted(Comparator.comparing(follower -> !follower.isOutsideDatabase()))
        .forEach(follower -> removals.addAll(follower.removals()));
    OwnedTables owned = new OwnedTables(table.connection());
    if (owned.exists()) {
      Stream.of(Role.WORK, Role.ABSENT, Role.WITHHELD)
          .flatMap(role -> owned.tablesOf(table.spec().name(), role).stream())
          .filter(owned::looksLikeWorkTable)
          .forEach(
              name ->
                  removals.add(
                      Removal.of(
                          WORK, name, count(name, DSL.noCondition()), () -> dropWorkTable(name))));
    }
    new StateTables(table.database(), table.target.features())
        .removedWithTable().stream()
            .filter(state -> state.on(table.connection()).exists())
            .sorted(Comparator.comparing(CheckpointTable.TABLE::equals))
            .map(this::rowsIn)
            .filter(removal -> removal.count() > 0)
            .forEach(removals::add);
    return removals;
  }

  /** A column that the user has added would go with the table, and no sync can fill it again. */
  private void requireNoDataOfTheUsers(RowsTable rows, @Nullable Checkpoint checkpoint) {
    Set<String> ours = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    ours.addAll(rows.identifyingColumns());
    if (checkpoint != null) {
      ColumnNames.storedFields(checkpoint)
          .forEach(field -> rows.columnsOf(field).forEach(column -> ours.add(column.name())));
      List<String> blobFields = checkpoint.tableState().storedBlobs();
      table.followers(checkpoint).forEach(follower -> ours.addAll(follower.ownColumns(blobFields)));
    }
    List<String> others =
        rows.columns().stream()
            .filter(column -> !ours.contains(column) && rows.holdsValuesIn(column))
            .toList();
    if (!others.isEmpty()) {
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "%s has data in columns that sfmirror does not fill: %s. Nothing was removed."
              .formatted(rows.spec().name(), Lists.abridged(others, MOST_NAMED)),
          "Copy what you need from them, drop those columns or the table, and run this again.");
    }
  }

  private void dropWorkTable(String name) {
    table.connection().execute(new Ddl(table.connection().sql()).dropTable(name));
  }

  private Removal rowsIn(StateTable<?> state) {
    Condition rows =
        state.equals(OwnedTables.TABLE)
            ? OwnedTables.about(table.withCopy().map(stored -> stored.spec().name()).toList())
            : StateTable.TABLE_NAME.eq(table.spec().name());
    return Removal.of(
        STATE,
        state.name(),
        count(state.name(), rows),
        () -> state.on(table.connection()).delete(rows));
  }

  private long count(String name, Condition rows) {
    return table.connection()
        .numbers(DSL.selectCount().from(table.connection().sql().table(name)).where(rows))[0];
  }
}
