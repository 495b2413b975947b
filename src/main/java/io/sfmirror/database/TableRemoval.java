package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.state.CheckpointTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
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

  /** It changes nothing, and throws if something is in the way. */
  public List<Removal> plan(@Nullable Checkpoint checkpoint) {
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
