package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.load.ColumnJson;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.failure.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** The followers that every table has, beside its own rows. */
final class Followers {
  private Followers() {}

  static List<Follower> ofEveryTable(RowsTable table) {
    return List.of(new Rejects(table), new WorkTables(table), new RunErrors(table));
  }

  /**
   * The rows that could not be stored. Each run reads them again, so a protected value is simply
   * dropped.
   */
  private record Rejects(RowsTable table) implements Follower {
    private RejectsTable stored() {
      return new RejectsTable(table.connection(), table.spec().name());
    }

    @Override
    public String name() {
      return "rejects";
    }

    @Override
    public Optional<IdSet> ids() {
      return Optional.of(stored().all());
    }

    @Override
    public Map<String, String> withValues(String field, List<String> values) {
      return find(field, (id, value) -> values.contains(value));
    }

    @Override
    public Map<String, String> valuesOf(String field, List<String> ids) {
      return find(field, (id, value) -> ids.contains(id));
    }

    private Map<String, String> find(String field, BiPredicate<String, String> idAndValue) {
      Map<String, String> found = new HashMap<>();
      stored()
          .forEach(
              reject -> {
                String value = ColumnJson.map(reject.values()).get(field);
                if (value != null && idAndValue.test(reject.id(), value)) {
                  found.put(reject.id(), value);
                }
              });
      return found;
    }

    @Override
    public void erase(List<String> ids) {
      stored().remove(ids);
    }

    @Override
    public void finishErasing(List<String> ids) {
      stored().refreshStatistics();
    }

    @Override
    public Runnable scrub(Scrub scrub) {
      if (!scrub.newlyProtected().isEmpty()) {
        stored().rewrite(reject -> without(scrub.newlyProtected(), reject));
        stored().refreshStatistics();
      }
      return () -> {};
    }

    /** The reason begins with the field to blame, and quotes its value. */
    private static RejectsTable.Row without(List<String> fields, RejectsTable.Row reject) {
      String blamed = reject.reason().split(" ", 2)[0];
      String reason =
          fields.stream().anyMatch(blamed::equalsIgnoreCase)
              ? blamed + " was not valid"
              : reject.reason();
      return new RejectsTable.Row(
          reject.id(),
          reason,
          requireNonNullElse(ColumnJson.without(fields, reject.values()), "{}"));
    }
  }

  /** Those that an earlier run has left. They are dropped whole. */
  private record WorkTables(RowsTable table) implements Follower {
    @Override
    public String name() {
      return "work tables";
    }

    @Override
    public void finishErasing(List<String> ids) {
      dropWorkTables(table);
    }

    @Override
    public Runnable scrub(Scrub scrub) {
      if (!scrub.newlyProtected().isEmpty()) {
        dropWorkTables(table);
      }
      return () -> {};
    }
  }

  /** Drops all of the table's work tables, and throws if one cannot be. */
  static void dropWorkTables(RowsTable table) {
    OwnedTables owned = new OwnedTables(table.connection());
    if (!owned.drop(
        owned.tablesOf(table.spec().name(), OwnedTables.Role.WORK), owned::looksLikeWorkTable)) {
      throw new Failure(
          Failure.Code.TABLE_LOCKED,
          "Another session holds a work table of "
              + table.spec().name()
              + ", which may have personal data.",
          "Run again once that session has ended.");
    }
  }

  /** The errors in sfmirror_runs, in which a database may have quoted a row. */
  private record RunErrors(RowsTable table) implements Follower {
    @Override
    public String name() {
      return "errors";
    }

    /** Those of all tables, as a foreign key's error quotes the value of another table's row. */
    @Override
    public void finishErasing(List<String> ids) {
      new RunsTable(table.connection()).removeQuotedRows(null);
    }

    @Override
    public Runnable scrub(Scrub scrub) {
      // A table that has had none of the values cannot have caused another's error.
      boolean hadValues = !scrub.cleared().isEmpty() || scrub.hashing() != null;
      if (hadValues || !scrub.newlyProtected().isEmpty()) {
        new RunsTable(table.connection()).removeQuotedRows(hadValues ? null : table.spec().name());
      }
      return () -> {};
    }
  }
}
