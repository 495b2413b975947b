package io.sfmirror.database.merge;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Applies a change set to a table, statement by statement. The caller supplies the transaction. */
public final class StepwiseMerge implements Merge {
  // As many as DuckDB looks up by key, which duckdb/session.sql sets.
  public static final int FEW_ROWS = 2048;

  /**
   * Statements that are sent only if the count, taken just before, finds rows for them. A merge
   * that changes nothing still scans and locks.
   */
  private record Step(Supplier<Counts> count, Supplier<List<String>> statements) {}

  private final RowsTable table;
  private final SqlConnection connection;
  private final Sql sql;
  private final ChangeSet changes;
  private final WorkTable upserts;
  // False sends the general merge, however few the rows are.
  private boolean hasFewRowsForm = true;
  private long notReturned;
  // What every changed row gets as _synced_at. With a second reading of the clock, one that steps
  // back would hide rows from changedRows.
  private Instant began = Instant.now();

  public StepwiseMerge(RowsTable table, ChangeSet changes) {
    this.table = table;
    this.connection = table.connection();
    this.sql = connection.sql();
    this.changes = changes;
    this.upserts = changes.upserts();
  }

  @Override
  public ChangeSet changes() {
    return changes;
  }

  @Override
  public List<IdSet> rowsAboutToChange() {
    return Stream.concat(changes.deletes().stream().map(Deletes::ids), Stream.of(upserts.deleted()))
        .map(ids -> ids.in(table.allRows()))
        .toList();
  }

  @Override
  public List<IdSet> changedRows() {
    List<IdSet> changed = new ArrayList<>();
    for (Part part : table.layout().parts()) {
      IdSet written =
          part.ids(connection)
              .where(
                  row ->
                      Sql.column(row, part.get(Column.SYNCED_AT).name()).ge(sql.timestamp(began)));
      changes.staged().forEach(staged -> changed.add(staged.checkedIds().in(written)));
    }
    return changed;
  }

  /**
   * DuckDB's merge of few rows sets the key, which a foreign key to the row forbids. Looking for
   * such keys beforehand would scan its whole catalog.
   */
  @Override
  public Optional<Merge> fallbackAfter(DatabaseFailure failure) {
    StepwiseMerge general = new StepwiseMerge(table, changes);
    general.hasFewRowsForm = false;
    return failure.kind() == DatabaseFailure.Kind.FOREIGN_KEY
        ? Optional.of(general)
        : Optional.empty();
  }

  @Override
  public Result apply() {
    began = Instant.now();
    Counts counts =
        new Counts(upserts.delivered(), 0, 0, 0, 0).plus(run(deletesAndColumnUpdates()));
    // Not sooner: an upsert that is discarded here must still keep its row out of the deletes
    // above.
    List<String> skippedAsOlder = discardOlderUpserts();
    return new Result(counts.plus(run(wholeRows())), skippedAsOlder, notReturned);
  }

  @Override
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
      IdSet ids = deletes.ids();
      if (!ids.isNone()) {
        Step step = table.spec().deletes().flagsRows() ? flag(ids, deletes.time()) : remove(ids);
        steps.add(deletes.wereNotReturned() ? countingNotReturned(step) : step);
      }
    }
    WorkTable columns = changes.columnUpdates();
    if (columns != null) {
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

  private Step countingNotReturned(Step step) {
    return new Step(
        () -> {
          Counts counts = step.count.get();
          notReturned += counts.deleted();
          return counts;
        },
        step.statements);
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
    IdSet older = new Comparison(upserts).olderThanTarget(table.column(editStamp), upTo);
    List<String> ids = older.first(Problem.Extent.MOST_ITEMS);
    if (!ids.isEmpty()) {
      upserts.remove(older);
    }
    return ids;
  }

  private Step remove(IdSet gone) {
    IdSet ids = table.spec().keepsFlaggedRows() ? gone.notIn(table.flaggedRows()) : gone;
    return new Step(
        () -> new Counts(0, 0, 0, ids.in(table.allRows()).count(), 0),
        () -> table.layout().deleteStatements(sql, ids));
  }

  private Step flag(IdSet ids, Instant goneAt) {
    return new Step(
        () -> new Counts(0, 0, 0, ids.in(table.liveRows()).count(), 0),
        () -> {
          Part main = table.layout().main();
          Column isDeleted = table.findColumn(TableSpec.IS_DELETED);
          Map<String, Object> variables = main.variablesForWriting(sql, began);
          variables.put("ids", sql.text(ids.selectIds()));
          variables.put("deletedAt", sql.quote(main.get(Column.DELETED_AT).name()));
          variables.put("isDeleted", isDeleted == null ? "" : sql.quote(isDeleted.name()));
          variables.put("goneAt", sql.text(sql.timestamp(goneAt)));
          return sql.render(Template.FLAG_DELETED, variables);
        });
  }

  private Counts countChanges(WorkTable work, boolean skipDeleted) {
    Counts counts = new Comparison(work).countChanges(skipDeleted);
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
    for (Part part : work.layout().parts()) {
      List<Column> columns = new Comparison(work).columns(part);
      if (!columns.isEmpty()) {
        Map<String, Object> variables = work.targetOf(part).variablesForWriting(sql, began);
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
}
