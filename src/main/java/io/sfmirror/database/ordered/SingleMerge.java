package io.sfmirror.database.ordered;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.merge.ChangeRows;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.merge.StepwiseMerge;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Applies a change set in one MERGE, for a database without transactions. It does what {@link
 * StepwiseMerge} does in several statements. In its conditions, t is the table's row and w is one
 * of the {@link ChangeRows}.
 */
final class SingleMerge implements Merge {
  private static final String TARGET = "t";
  private static final String CHANGE = "w";
  private static final Field<Object> KIND = Sql.column(CHANGE, ChangeRows.KIND);
  private static final Field<Object> GONE_AT = Sql.column(CHANGE, ChangeRows.GONE_AT);

  private final RowsTable table;
  private final Sql sql;
  private final Part main;
  private final DeleteMode deletes;
  private final ChangeSet changes;
  private final ChangeRows rows;
  private @Nullable Result counted;

  SingleMerge(RowsTable table, ChangeSet changes) {
    this.table = table;
    this.sql = table.connection().sql();
    this.main = table.layout().main();
    this.deletes = table.spec().deletes();
    this.changes = changes;
    this.rows = new ChangeRows(table, changes);
  }

  @Override
  public ChangeSet changes() {
    return changes;
  }

  /** All of them, as nothing shows afterwards which rows a MERGE has changed. */
  @Override
  public List<IdSet> rowsAboutToChange() {
    return counted().counts().hasChanges()
        ? List.of(
            idsWhere(
                DSL.or(
                    isUpsert().andNot(isPresent()),
                    isUpdated(),
                    hasColumnsUpdated(),
                    needsRemoval(),
                    needsFlag())))
        : List.of();
  }

  @Override
  public List<IdSet> changedRows() {
    return List.of();
  }

  @Override
  public ChangeRows rowsToNote() {
    return rows;
  }

  @Override
  public Result apply() {
    Counts counts = counted().counts();
    if (counts.hasChanges()) {
      // An INSERT takes Trino less than half as long as a MERGE.
      boolean fillsEmptyTable = counts.updated() + counts.deleted() == 0 && table.isEmpty();
      table
          .connection()
          .execute(
              fillsEmptyTable ? sql.render(Template.FILL_EMPTY_TABLE, variables()) : statements());
    }
    return counted();
  }

  /** Whether nothing is staged, and nothing is to be deleted. */
  private boolean isEmpty() {
    return rows.query().isEmpty();
  }

  private Result counted() {
    if (counted == null) {
      counted = count();
    }
    return counted;
  }

  /** What the MERGE is going to do. */
  private Result count() {
    long delivered = changes.upserts().delivered();
    if (isEmpty()) {
      return new Result(new Counts(delivered, 0, 0, 0, 0), List.of(), 0);
    }
    Condition isDeleted = needsRemoval().or(needsFlag());
    // A row from the recycle bin that gets the flag counts as deleted, and not as updated.
    Condition arrivesWithFlag = isUpdated().and(GONE_AT.isNotNull()).and(isLive());
    List<Integer> kindsNotReturned =
        IntStream.range(0, rows.deletes().size())
            .filter(i -> rows.deletes().get(i).wereNotReturned())
            .boxed()
            .toList();
    Condition inserted = isUpsert().andNot(isPresent());
    Condition updated = isUpdated().andNot(arrivesWithFlag).or(hasColumnsUpdated());
    Condition deleted = isDeleted.or(arrivesWithFlag);
    Condition notReturned = isDeleted.and(KIND.in(kindsNotReturned));
    List<? extends Field<Integer>> counts =
        Stream.of(inserted, updated, deleted, isOlder(), notReturned).map(Sql::countWhere).toList();
    long[] found = table.connection().numbers(DSL.select(counts).from(changesLeftJoinTarget()));
    return new Result(
        new Counts(delivered, found[0], found[1], found[2], 0),
        found[3] == 0 ? List.of() : idsWhere(isOlder()).first(Problem.Extent.MOST_ITEMS),
        found[4]);
  }

  @Override
  public List<String> statements() {
    return isEmpty() ? List.of() : sql.render(Template.MERGE, variables());
  }

  private Map<String, Object> variables() {
    boolean hasWholeRows = !rows.columnsOfWholeRows().isEmpty();
    Column deletedAt = main.find(Column.DELETED_AT);
    Column isDeleted = table.findColumn(TableSpec.IS_DELETED);
    Map<String, Object> variables = main.variablesForWriting(sql, Instant.now());
    variables.put("changes", sql.text(rows.query().orElseThrow()));
    variables.put("fence", sql.text(table.connection().fence()));
    variables.put("deletedAt", deletedAt == null ? "" : sql.quote(deletedAt.name()));
    variables.put("isDeleted", isDeleted == null ? "" : sql.quote(isDeleted.name()));
    variables.put("goneAt", sql.text(GONE_AT));
    variables.put("columns", rows.columnsOfWholeRows().stream().map(sql::variables).toList());
    variables.put("updatedColumns", rows.updatedColumns().stream().map(sql::variables).toList());
    // An empty condition leaves its clause out.
    variables.put("whenRemoved", deletes.flagsRows() ? "" : sql.text(needsRemoval()));
    variables.put("whenFlagged", deletes.flagsRows() ? sql.text(needsFlag()) : "");
    variables.put("whenUpdated", hasWholeRows ? sql.text(isUpdated()) : "");
    variables.put("whenInserted", hasWholeRows ? sql.text(isUpsert()) : "");
    variables.put(
        "whenColumnsUpdated", rows.updatedColumns().isEmpty() ? "" : sql.text(hasColumnsUpdated()));
    return variables;
  }

  private IdSet idsWhere(Condition which) {
    return IdSet.ofQuery(
        table.connection(),
        DSL.select(inChange(main.id())).from(changesLeftJoinTarget()).where(which),
        main.id());
  }

  private Table<?> changesLeftJoinTarget() {
    return rows.query()
        .orElseThrow()
        .asTable(DSL.unquotedName(CHANGE))
        .leftJoin(sql.table(main.name(), TARGET))
        .on(inTarget(main.id()).eq(inChange(main.id())));
  }

  private static Field<Object> inTarget(String column) {
    return Sql.column(TARGET, column);
  }

  private static Field<Object> inChange(String column) {
    return Sql.column(CHANGE, column);
  }

  private Condition isPresent() {
    return inTarget(main.id()).isNotNull();
  }

  private Condition isLive() {
    Column deletedAt = main.find(Column.DELETED_AT);
    return deletedAt == null ? isPresent() : isPresent().and(inTarget(deletedAt.name()).isNull());
  }

  private static Condition isAmongDeletes() {
    return KIND.ge(0);
  }

  private static Condition isWholeRow() {
    return KIND.eq(ChangeRows.WHOLE_ROW);
  }

  /** Whether the table has a newer copy of the row. It is never null, so it can be negated. */
  private Condition isOlder() {
    FieldDescription editStamp = table.spec().changeFields().editStamp();
    Instant upTo = changes.keepNewerUpTo();
    if (upTo == null
        || editStamp == null
        || table.column(editStamp).type().kind().isText()
        || rows.columnsOfWholeRows().isEmpty()) {
      return sql.never();
    }
    String stamp = table.column(editStamp).name();
    Condition older =
        isWholeRow()
            .and(inTarget(stamp).gt(inChange(stamp)))
            .and(inTarget(stamp).le(sql.timestamp(upTo)));
    return DSL.condition(DSL.coalesce(DSL.field(older), sql.bool(false)));
  }

  private Condition needsRemoval() {
    if (deletes.flagsRows()) {
      return sql.never();
    }
    Condition isInRecycleBin = isWholeRow().and(GONE_AT.isNotNull()).andNot(isOlder());
    return (deletes.removesRows() ? isAmongDeletes().or(isInRecycleBin) : isAmongDeletes())
        .and(table.spec().keepsFlaggedRows() ? isLive() : isPresent());
  }

  private Condition needsFlag() {
    return deletes.flagsRows() ? isAmongDeletes().and(isLive()) : sql.never();
  }

  /**
   * Whether the row belongs in the table, if that lacks it. Where deletes are flagged, so does one
   * from the recycle bin, as it carries the flag.
   */
  private Condition isUpsert() {
    return deletes.flagsRows() ? isWholeRow() : isWholeRow().and(GONE_AT.isNull());
  }

  private Condition isUpdated() {
    return isUpsert().and(isPresent()).andNot(isOlder()).and(differsIn(rows.columnsOfWholeRows()));
  }

  private Condition hasColumnsUpdated() {
    return KIND.eq(ChangeRows.SOME_COLUMNS).and(isLive()).and(differsIn(rows.updatedColumns()));
  }

  private Condition differsIn(List<Column> columns) {
    Dialect dialect = sql.dialect();
    return dialect.anyOf(
        columns.stream()
            .map(
                column ->
                    dialect.differs(
                        inTarget(column.name()), inChange(column.name()), column.type()))
            .toList());
  }
}
