package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.target.Follower;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.Scrub;
import io.sfmirror.target.jdbc.load.ColumnJson;
import io.sfmirror.target.jdbc.merge.JdbcVersions;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Lists the places in the database that hold copies of a table's rows. */
final class Followers {
  private Followers() {}

  static List<Follower> of(
      ObjectTable table, JdbcVersions versions, @Nullable Checkpoint checkpoint) {
    return List.of(
        new RowsFollower(
            Follower.ROWS, table, () -> Optional.of(table).filter(ObjectTable::exists)),
        new RowsFollower("versions", table, () -> versions.stored().map(ObjectTable.class::cast)),
        new FileList(table, checkpoint == null ? null : checkpoint.tableState().files()),
        new Rejects(table),
        new WorkTables(table),
        new RunErrors(table));
  }

  /**
   * What the database knows of the files. It queues them, so that a later run removes any that
   * cannot be reached now.
   */
  private record FileList(ObjectTable table, @Nullable FileMarks marks) implements Follower {
    @Override
    public String name() {
      return "files";
    }

    @Override
    public Optional<IdSet> ids() {
      return Optional.of(
          marks == null
              ? SqlIdSet.none(table.connection())
              : FilesTables.stored(table.connection(), table.spec().name()));
    }

    @Override
    public boolean retriesErasuresItself() {
      return true;
    }

    @Override
    public boolean hasValues(Cells cells) {
      return marks != null
          && marks.fields().contains(cells.field())
          && !ids().orElseThrow().first(1).isEmpty();
    }

    @Override
    public void erase(List<String> ids) {
      if (marks != null) {
        SqlIdSet erased =
            new ErasuresTable(table.connection(), table.spec().object()).erasedIds().among(ids);
        marks
            .fields()
            .forEach(
                field ->
                    new FilesTables(table.connection(), table.spec().name(), field)
                        .enqueue(erased));
      }
    }
  }

  /**
   * The rows that could not be stored. Each run reads them again, so a protected value is simply
   * dropped.
   */
  private record Rejects(ObjectTable table) implements Follower {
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
  private record WorkTables(ObjectTable table) implements Follower {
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
  static void dropWorkTables(ObjectTable table) {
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
  private record RunErrors(ObjectTable table) implements Follower {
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
