package io.sfmirror.database.merge;

import static io.sfmirror.database.sql.IdSet.ROW;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.ColumnJson;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.report.Counts;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** Staged rows side by side with the target's, in the columns that were staged. */
public final class Comparison {
  private final SqlConnection connection;
  private final Sql sql;
  private final WorkTable work;
  private final Part main;
  private final Predicate<Column> compared;

  public Comparison(WorkTable work) {
    this(work, column -> isWritten(work, column));
  }

  private Comparison(WorkTable work, Predicate<Column> compared) {
    this.compared = compared;
    this.connection = work.connection();
    this.sql = connection.sql();
    this.work = work;
    this.main = work.layout().main();
  }

  /** The columns that are compared, and that a merge writes. */
  List<Column> columns(Part part) {
    return part.columns().stream()
        .filter(column -> !column.is(Column.ID) && work.targetOf(part).find(column.name()) != null)
        .filter(compared)
        .toList();
  }

  /**
   * A read of some columns writes only those, even if it has the stamps too. Otherwise a flagged
   * row differs from a live one. _exact covers all of a row's fields, so it can be compared only
   * between whole rows.
   */
  private static boolean isWritten(WorkTable work, Column column) {
    if (work.content() == Content.SOME_COLUMNS) {
      return !column.isOwn() && !work.isStamp(column);
    }
    return !column.isOwn()
        || column.is(Column.DELETED_AT)
        || (column.is(Column.EXACT) && work.content() == Content.WHOLE_ROWS);
  }

  private List<Part> otherPartsCompared() {
    return work.layout().others().stream().filter(part -> !columns(part).isEmpty()).toList();
  }

  private static Field<Object> inTarget(String row, String column) {
    return Sql.column(row + "_t", column);
  }

  private Table<?> besideTarget(Part part, String row) {
    return sql.table(part.name(), row)
        .leftJoin(sql.table(work.targetOf(part).name(), row + "_t"))
        .on(inTarget(row, main.id()).eq(Sql.column(row, main.id())));
  }

  private IdSet rowsOf(Part part) {
    return IdSet.from(connection, main.id(), row -> besideTarget(part, row));
  }

  /**
   * The main part beside its target. Each other part is joined as just the Ids that differ in it,
   * since a join may have only so many columns.
   */
  private IdSet rows() {
    return work.checkedIds().isNone()
        ? IdSet.none(connection)
        : IdSet.from(
            connection,
            main.id(),
            row -> {
              Table<?> joined = besideTarget(main, row);
              for (Part part : otherPartsCompared()) {
                String alias = differingAlias(part, row);
                Table<?> differing =
                    rowsOf(part)
                        .where(inner -> isMissing(inner).or(DSL.or(differences(part, inner))))
                        .select(alias + "w", List.of(Sql.column(alias + "w", main.id())))
                        .asTable(DSL.unquotedName(alias));
                joined =
                    joined
                        .leftJoin(differing)
                        .on(Sql.column(alias, main.id()).eq(Sql.column(row, main.id())));
              }
              return joined;
            });
  }

  private String differingAlias(Part part, String row) {
    return row + "_d" + work.layout().parts().indexOf(part);
  }

  /** For each of the part's columns, the condition that its values differ. */
  private List<Condition> differences(Part part, String row) {
    return columns(part).stream().map(column -> differs(column, row)).toList();
  }

  private Condition differs(Column column, String row) {
    return sql.dialect()
        .differs(Sql.column(row, column.name()), inTarget(row, column.name()), column.type());
  }

  private Condition differsAnywhere(String row) {
    List<Condition> any = new ArrayList<>(differences(main, row));
    otherPartsCompared()
        .forEach(part -> any.add(Sql.column(differingAlias(part, row), main.id()).isNotNull()));
    return sql.dialect().anyOf(any);
  }

  private Condition isMissing(String row) {
    return inTarget(row, main.id()).isNull();
  }

  private Condition isPresent(String row) {
    return inTarget(row, main.id()).isNotNull();
  }

  /** The staged rows that the target lacks. */
  public IdSet missing() {
    return rows().where(this::isMissing);
  }

  /** The staged rows that the target has with other values. */
  public IdSet different() {
    return rows().where(this::isPresent).where(this::differsAnywhere);
  }

  /** The same, but only by these columns. */
  public IdSet differentIn(List<String> columns) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.addAll(columns);
    return new Comparison(
            work, column -> names.contains(column.name()) || column.is(Column.DELETED_AT))
        .different();
  }

  /** The staged rows that the target has with other stamps, or has flagged or marked as deleted. */
  public IdSet outdated() {
    Comparison stamps =
        new Comparison(work, column -> work.isStamp(column) || column.is(Column.DELETED_AT));
    return stamps
        .rows()
        .where(this::isPresent)
        .where(
            row ->
                work.target()
                    .isMarkedByOtherTool(row + "_t")
                    .map(stamps.differsAnywhere(row)::or)
                    .orElseGet(() -> stamps.differsAnywhere(row)));
  }

  /** The columns in which any of these rows differ. */
  public List<String> differingColumns(IdSet rows) {
    List<String> names = new ArrayList<>();
    for (Part part : work.layout().parts()) {
      List<Column> columns = columns(part);
      IdSet differing = rowsOf(part).in(rows);
      if (!differing.isNone() && !columns.isEmpty()) {
        long[] counts = count(differing, differences(part, ROW));
        IntStream.range(0, counts.length)
            .filter(i -> counts[i] > 0)
            .forEach(i -> names.add(columns.get(i).name()));
      }
    }
    return names.stream().distinct().toList();
  }

  /**
   * The staged rows of which the target has a newer copy, stamped no later than {@code upTo}. Equal
   * stamps do not count: two edits can fall within one second.
   */
  IdSet olderThanTarget(Column editStamp, Instant upTo) {
    return work.checkedIds().isNone()
        ? IdSet.none(connection)
        : rowsOf(main)
            .where(
                row ->
                    inTarget(row, editStamp.name())
                        .gt(Sql.column(row, editStamp.name()))
                        .and(inTarget(row, editStamp.name()).le(sql.timestamp(upTo))));
  }

  /**
   * What a merge will do. Unless the recycle bin's rows are skipped, one that is about to be
   * flagged counts as deleted, not as updated.
   */
  Counts countChanges(boolean skipDeleted) {
    String deletedAt = main.get(Column.DELETED_AT).name();
    IdSet rows = skipDeleted ? rows().where(row -> Sql.column(row, deletedAt).isNull()) : rows();
    if (rows.isNone()) {
      return Counts.NONE;
    }
    Condition newlyFlagged =
        skipDeleted
            ? sql.never()
            : Sql.column(ROW, deletedAt).isNotNull().and(inTarget(ROW, deletedAt).isNull());
    long[] counts =
        count(
            rows,
            List.of(
                isMissing(ROW),
                isPresent(ROW).and(differsAnywhere(ROW)),
                isPresent(ROW).and(newlyFlagged)));
    return new Counts(0, counts[0], counts[1] - counts[2], counts[2], 0);
  }

  /** For each condition, how many of the rows meet it. */
  private long[] count(IdSet rows, List<Condition> conditions) {
    return connection.numbers(rows.select(ROW, conditions.stream().map(Sql::countWhere).toList()));
  }

  /**
   * Hands over, a page at a time, the rows that an update of the staged columns alone cannot bring
   * up to date.
   *
   * <p>These are the rows that a part lacks and cannot be given, and those whose _exact entries for
   * the staged columns have changed.
   *
   * <p>Say _exact is {"huge":"1E2000"}, and a refresh of score alone brings {"score":"2E2000"}.
   * Writing that would lose the entry for huge.
   */
  public void forEachNeedingWholeRow(Consumer<List<String>> action) {
    for (Part part : otherPartsCompared()) {
      if (!work.mayInsert(part)) {
        work.checkedIds()
            .in(work.targetOf(main).ids(connection))
            .notIn(work.targetOf(part).ids(connection))
            .forEachPage(action);
      }
    }
    Column exact = main.get(Column.EXACT);
    List<String> staged =
        work.layout().parts().stream()
            .flatMap(part -> columns(part).stream())
            .map(Column::name)
            .toList();
    rows()
        .where(this::isPresent)
        .where(row -> differs(exact, row))
        .forEachPage(
            List.of(Sql.column(ROW, exact.name()), inTarget(ROW, exact.name())),
            row -> {
              Map<String, String> stored = ColumnJson.map(row.getString(3));
              stored.keySet().retainAll(staged);
              return !stored.equals(ColumnJson.map(row.getString(2)));
            },
            action);
  }
}
