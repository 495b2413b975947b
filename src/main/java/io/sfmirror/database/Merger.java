package io.sfmirror.database;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.report.Counts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Applies staged rows and deletes to the target. The caller supplies the transaction. */
public final class Merger {
  private final DatabaseSession session;
  private final Sql sql;
  private final TargetTable table;
  private final Staging staging;

  public Merger(DatabaseSession session, TargetTable table, Staging staging) {
    this.session = session;
    this.sql = session.sql();
    this.table = table;
    this.staging = staging;
  }

  /** Takes out the staged rows of which the target has a newer version, and returns how many. */
  public long discardStale(WorkTable rows) {
    FieldDescription version = table.spec().version();
    return version == null || table.column(version).storage().kind().isText()
        ? 0
        : rows.remove(staging.compareRows(rows).stale(table.column(version)));
  }

  /** Merges whole rows, and carries out the deletes among them. */
  public Counts mergeRows(WorkTable rows) {
    boolean flag = table.spec().deletes() == DeleteMode.FLAG;
    // Deletes go first, as a new row may take over a value that a user's index keeps unique.
    Counts deleted = flag ? Counts.NONE : delete(rows.deleted());
    return deleted.then(merge(rows, staging.compareRows(rows), !flag));
  }

  /** Updates some columns of the live rows that the target has, other than those staged whole. */
  public Counts mergeFields(WorkTable fields, IdSet stagedWhole) {
    fields.remove(fields.ids().notIn(table.live()));
    fields.remove(fields.ids().in(stagedWhole));
    return merge(fields, staging.compareFields(fields), true);
  }

  private Counts merge(WorkTable work, Comparison comparison, boolean skipDeleted) {
    Counts counts = comparison.preview(skipDeleted);
    if (!counts.equals(Counts.NONE)) {
      // Without the key, MySQL's merge would add duplicates and no error.
      work.parts().stream()
          .filter(work::fillsRowsOf)
          .map(work::target)
          .forEach(table::requireIdKey);
      statements(work, comparison, skipDeleted).forEach(session::execute);
    }
    return counts;
  }

  private List<String> statements(WorkTable work, Comparison comparison, boolean skipDeleted) {
    List<String> statements = new ArrayList<>();
    String now = Sql.timestamp(Instant.now());
    for (Part part : work.parts()) {
      List<Column> columns = comparison.columns(part);
      if (!columns.isEmpty()) {
        Map<String, Object> variables = variables(work.target(part), now);
        variables.put("work", sql.table(part.name()));
        variables.put("deletedAt", sql.quote(part.get(Column.DELETED_AT).name()));
        variables.put("skipDeleted", skipDeleted);
        variables.put("columns", columns.stream().map(sql::variables).toList());
        statements.addAll(
            sql.render(
                work.fillsRowsOf(part) ? Template.MERGE : Template.UPDATE_COLUMNS, variables));
      }
    }
    return statements;
  }

  /** The statements of a plain sync, for a dry run. */
  public static List<String> describe(DatabaseSession session, Intake intake) {
    TableSpec spec = intake.table().spec();
    Staging unopened = new Staging(session, intake, true, spec.workName());
    WorkTable rows = unopened.rows();
    Merger merger = new Merger(session, intake.table(), unopened);
    List<String> statements = new ArrayList<>();
    rows.parts()
        .forEach(
            part ->
                statements.addAll(
                    new Ddl(session.sql())
                        .createWorkTable(
                            part, new Catalog(session).freeIndexName(part.name(), "id"))));
    statements.addAll(
        merger.statements(rows, unopened.compareRows(rows), spec.deletes() != DeleteMode.FLAG));
    if (spec.deletes() == DeleteMode.REMOVE) {
      Part main = rows.parts().get(0);
      IdSet deleted =
          IdSet.of(session, main)
              .where(
                  row ->
                      row
                          + "."
                          + session.sql().quote(main.get(Column.DELETED_AT).name())
                          + " IS NOT NULL");
      statements.addAll(deleteStatements(session.sql(), intake.table().layout().parts(), deleted));
    }
    return statements;
  }

  /** Removes or flags the rows, as the delete mode says. */
  public Counts delete(IdSet ids) {
    DeleteMode mode = table.spec().deletes();
    long count =
        mode == DeleteMode.IGNORE
            ? 0
            : ids.in(mode == DeleteMode.FLAG ? table.live() : table.all()).count();
    if (count > 0 && mode == DeleteMode.REMOVE) {
      delete(session, table.layout().parts(), ids);
    } else if (count > 0) {
      Part main = table.layout().main();
      Column isDeleted = main.find(TableSpec.IS_DELETED);
      Map<String, Object> variables = variables(main, Sql.timestamp(Instant.now()));
      variables.put("ids", ids.sql());
      variables.put("deletedAt", sql.quote(main.get(Column.DELETED_AT).name()));
      variables.put("isDeleted", isDeleted == null ? "" : sql.quote(isDeleted.name()));
      session.run(Template.FLAG_DELETED, variables);
    }
    return new Counts(0, 0, 0, count, 0);
  }

  static void delete(DatabaseSession session, List<Part> parts, IdSet ids) {
    deleteStatements(session.sql(), parts, ids).forEach(session::execute);
  }

  /** The first part goes last, as the set of Ids may be a query of it. */
  private static List<String> deleteStatements(Sql sql, List<Part> parts, IdSet ids) {
    List<String> statements = new ArrayList<>();
    for (Part part : parts) {
      statements.addAll(
          0,
          sql.render(
              Template.DELETE,
              Map.of(
                  "table",
                  sql.table(part.name()),
                  "id",
                  sql.quote(part.get(Column.ID).name()),
                  "ids",
                  ids.sql())));
    }
    return statements;
  }

  private Map<String, Object> variables(Part target, String now) {
    return new HashMap<>(
        Map.of(
            "table", sql.table(target.name()),
            "id", sql.quote(target.get(Column.ID).name()),
            "syncedAt", sql.quote(target.get(Column.SYNCED_AT).name()),
            "now", now));
  }
}
