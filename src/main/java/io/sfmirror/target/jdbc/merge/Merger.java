package io.sfmirror.target.jdbc.merge;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ChangeSet.Deletes;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Applies a change set to a table, statement by statement. The caller supplies the transaction. */
public final class Merger {
  // As many as DuckDB looks up by key, which duckdb/session.sql sets.
  static final int FEW_ROWS = 2048;

  /**
   * Statements that are sent only if the count, taken just before, finds rows for them. A merge
   * that changes nothing still scans and locks.
   */
  private record Step(Supplier<Counts> count, Supplier<List<String>> statements) {
    Step noting(Consumer<Counts> listener) {
      return new Step(
          () -> {
            Counts counts = count.get();
            listener.accept(counts);
            return counts;
          },
          statements);
    }
  }

  private final ObjectTable table;
  private final SqlConnection connection;
  private final Sql sql;
  private final ChangeSet changes;
  private final WorkTable upserts;
  private boolean hasFewRowsForm = true;
  private long notReturned;

  public Merger(ObjectTable table, ChangeSet changes) {
    this.table = table;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.changes = changes;
    this.upserts = (WorkTable) changes.upserts();
  }

  /** Sends the general merge, however few the rows are. */
  public Merger withoutFewRowsForm() {
    hasFewRowsForm = false;
    return this;
  }

  public MergeCounts apply() {
    Counts counts =
        new Counts(upserts.delivered(), 0, 0, 0, 0).plus(run(deletesAndColumnUpdates()));
    // Not sooner: an upsert that is discarded here must still keep its row out of the deletes
    // above.
    List<String> skippedAsOlder = discardOlderUpserts();
    return new MergeCounts(counts.plus(run(wholeRows())), skippedAsOlder, notReturned);
  }

  /** What {@link #apply} would send to the table if every step had rows. */
  public List<String> statements() {
    return Stream.concat(deletesAndColumnUpdates().stream(), wholeRows().stream())
        .flatMap(step -> step.statements.get().stream())
        .toList();
  }

  private Counts run(List<Step> steps) {
    Counts total = Counts.NONE;
    for (Step step : steps) {
      Counts counts = step.count.get();
      if (!counts.equals(Counts.NONE)) {
        connection.execute(step.statements.get());
      }
      total = total.plus(counts);
    }
    return total;
  }

  /** Deletes go first, as a new row may take over a value that a user's index keeps unique. */
  private List<Step> deletesAndColumnUpdates() {
    List<Step> steps = new ArrayList<>();
    for (Deletes deletes : changes.deletes()) {
      SqlIdSet ids = (SqlIdSet) deletes.ids();
      if (!ids.isNone()) {
        Step step = table.spec().deletes().flagsRows() ? flag(ids, deletes.time()) : remove(ids);
        steps.add(
            deletes.wereNotReturned()
                ? step.noting(counts -> notReturned += counts.deleted())
                : step);
      }
    }
    if (changes.columnUpdates() instanceof WorkTable columns) {
      steps.add(
          new Step(
              () -> {
                columns.remove(columns.checkedIds().notIn(table.liveRows()));
                columns.remove(columns.checkedIds().in(upserts.checkedIds()));
                return countChanges(columns, true);
              },
              () -> mergeStatements(columns, true)));
    }
    return steps;
  }

  /**
   * Where deletes are flagged, a row from the recycle bin is merged like any other, as it carries
   * the flag.
   */
  private List<Step> wholeRows() {
    boolean skipDeleted = !table.spec().deletes().flagsRows();
    Step merge =
        new Step(
            () -> countChanges(upserts, skipDeleted), () -> mergeStatements(upserts, skipDeleted));
    return table.spec().deletes().removesRows()
        ? List.of(remove(upserts.deleted()), merge)
        : List.of(merge);
  }

  private List<String> discardOlderUpserts() {
    FieldDescription editStamp = table.spec().changeFields().editStamp();
    Instant upTo = changes.keepNewerUpTo();
    if (upTo == null || editStamp == null || table.column(editStamp).type().kind().isText()) {
      return List.of();
    }
    SqlIdSet older =
        new SqlComparison(connection, upserts).olderThanTarget(table.column(editStamp), upTo);
    List<String> ids = older.first(Problem.Extent.MOST_ITEMS);
    if (!ids.isEmpty()) {
      upserts.remove(older);
    }
    return ids;
  }

  private Step remove(SqlIdSet gone) {
    SqlIdSet ids = table.spec().keepsFlaggedRows() ? gone.notIn(table.flaggedRows()) : gone;
    return new Step(
        () -> new Counts(0, 0, 0, ids.in(table.allRows()).count(), 0),
        () -> table.layout().deleteStatements(sql, ids));
  }

  private Step flag(SqlIdSet ids, Instant goneAt) {
    return new Step(
        () -> new Counts(0, 0, 0, ids.in(table.liveRows()).count(), 0),
        () -> {
          Part main = table.layout().main();
          Column isDeleted = table.findColumn(TableSpec.IS_DELETED);
          Map<String, Object> variables = variables(main, Instant.now());
          variables.put("ids", sql.text(ids.selectIds()));
          variables.put("deletedAt", sql.quote(main.get(Column.DELETED_AT).name()));
          variables.put("isDeleted", isDeleted == null ? "" : sql.quote(isDeleted.name()));
          variables.put("goneAt", sql.text(Sql.timestamp(goneAt)));
          return sql.render(Template.FLAG_DELETED, variables);
        });
  }

  private Counts countChanges(WorkTable work, boolean skipDeleted) {
    Counts counts = new SqlComparison(connection, work).countChanges(skipDeleted);
    if (!counts.equals(Counts.NONE)) {
      // Without the key, MySQL's merge would add duplicates and no error.
      work.layout().parts().stream()
          .filter(work::mayInsert)
          .map(work::targetOf)
          .forEach(table::requirePrimaryKey);
    }
    return counts;
  }

  private List<String> mergeStatements(WorkTable work, boolean skipDeleted) {
    List<String> statements = new ArrayList<>();
    Instant now = Instant.now();
    for (Part part : work.layout().parts()) {
      List<Column> columns = new SqlComparison(connection, work).columns(part);
      if (!columns.isEmpty()) {
        Map<String, Object> variables = variables(work.targetOf(part), now);
        variables.put("work", sql.quotedTable(part.name()));
        variables.put("deletedAt", sql.quote(part.get(Column.DELETED_AT).name()));
        variables.put("skipDeleted", skipDeleted);
        variables.put("few", hasFewRowsForm && work.rows() <= FEW_ROWS);
        variables.put("columns", columns.stream().map(sql::variables).toList());
        statements.addAll(
            sql.render(work.mayInsert(part) ? Template.MERGE : Template.UPDATE_COLUMNS, variables));
      }
    }
    return statements;
  }

  private Map<String, Object> variables(Part target, Instant now) {
    return new HashMap<>(
        Map.of(
            "table",
            sql.quotedTable(target.name()),
            "id",
            sql.quote(target.id()),
            "syncedAt",
            sql.quote(target.get(Column.SYNCED_AT).name()),
            "now",
            sql.text(Sql.timestamp(now))));
  }
}
