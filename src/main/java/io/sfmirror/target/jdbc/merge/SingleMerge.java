package io.sfmirror.target.jdbc.merge;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.Versions;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.state.PendingVersionsTable;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Applies a change set in one MERGE, for a database without transactions. It does what {@link
 * Merger} does in several statements. In its conditions, t is the table's row and w is one of the
 * {@link ChangeRows}.
 */
public final class SingleMerge {
  private static final String TARGET = "t";
  private static final String CHANGE = "w";
  private static final Field<Object> KIND = Sql.column(CHANGE, ChangeRows.KIND);
  private static final Field<Object> GONE_AT = Sql.column(CHANGE, ChangeRows.GONE_AT);

  private final ObjectTable table;
  private final Sql sql;
  private final Part main;
  private final DeleteMode deletes;
  private final ChangeSet changes;
  private final ChangeRows rows;

  public SingleMerge(ObjectTable table, ChangeSet changes) {
    this.table = table;
    this.sql = table.connection().sql();
    this.main = table.layout().main();
    this.deletes = table.spec().deletes();
    this.changes = changes;
    this.rows = new ChangeRows(table, changes);
  }

  /** Whether nothing is staged, and nothing is to be deleted. */
  public boolean isEmpty() {
    return rows.query().isEmpty();
  }

  /** What the MERGE is going to do. */
  public MergeCounts count() {
    long delivered = ((WorkTable) changes.upserts()).delivered();
    if (isEmpty()) {
      return new MergeCounts(new Counts(delivered, 0, 0, 0, 0), List.of(), 0);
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
        Stream.of(inserted, updated, deleted, isOlder(), notReturned)
            .map(condition -> DSL.count(DSL.when(condition, DSL.inline(1))))
            .toList();
    long[] found = table.connection().numbers(DSL.select(counts).from(changesLeftJoinTarget()));
    return new MergeCounts(
        new Counts(delivered, found[0], found[1], found[2], 0),
        found[3] == 0 ? List.of() : idsWhere(isOlder()).first(Problem.Extent.MOST_ITEMS),
        found[4]);
  }

  public List<String> statements() {
    return isEmpty() ? List.of() : sql.render(Template.MERGE, variables());
  }

  /** The same for a table without rows, by an INSERT. That takes Trino less than half as long. */
  public List<String> statementsForEmptyTable() {
    return sql.render(Template.FILL_EMPTY_TABLE, variables());
  }

  private Map<String, Object> variables() {
    boolean hasWholeRows = !rows.columnsOfWholeRows().isEmpty();
    Column deletedAt = main.find(Column.DELETED_AT);
    Column isDeleted = table.findColumn(TableSpec.IS_DELETED);
    Map<String, Object> variables = new HashMap<>();
    variables.put("table", sql.quotedTable(main.name()));
    variables.put("id", sql.quote(main.id()));
    variables.put("changes", sql.text(rows.query().orElseThrow()));
    variables.put("fence", sql.text(table.connection().fence()));
    variables.put("syncedAt", sql.quote(main.get(Column.SYNCED_AT).name()));
    variables.put("now", sql.text(Sql.timestamp(Instant.now())));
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

  /** The Ids of the rows that the MERGE is going to change in any way. */
  public SqlIdSet changingIds() {
    return idsWhere(
        DSL.or(
            isUpsert().andNot(isPresent()),
            isUpdated(),
            hasColumnsUpdated(),
            needsRemoval(),
            needsFlag()));
  }

  private SqlIdSet idsWhere(Condition which) {
    return SqlIdSet.ofQuery(
        table.connection(),
        DSL.select(inChange(main.id())).from(changesLeftJoinTarget()).where(which),
        main.id());
  }

  /**
   * The rows for {@link PendingVersionsTable}. Those that equal the table's are among them, as they
   * may differ from their versions.
   */
  public Select<?> pendingVersions() {
    Field<String> reason = DSL.when(GONE_AT.isNotNull(), DSL.inline(Versions.End.DELETED.stored()));
    for (int i = 0; i < rows.deletes().size(); i++) {
      reason =
          DSL.when(KIND.eq(i), DSL.inline(rows.deletes().get(i).end().stored())).otherwise(reason);
    }
    Field<Object> stamp =
        VersionWriter.stampColumn(table)
            .filter(column -> !rows.columnsOfWholeRows().isEmpty())
            .map(SingleMerge::inChange)
            .orElse(DSL.field("NULL"));
    return DSL.select(
            inChange(main.id()),
            reason.as(DSL.quotedName(PendingVersionsTable.END_REASON)),
            stamp.as(DSL.quotedName(PendingVersionsTable.STAMP)))
        .from(changeRows());
  }

  private Table<?> changeRows() {
    return rows.query().orElseThrow().asTable(DSL.unquotedName(CHANGE));
  }

  private Table<?> changesLeftJoinTarget() {
    return changeRows()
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
      return DSL.falseCondition();
    }
    String stamp = table.column(editStamp).name();
    Condition older =
        isWholeRow()
            .and(inTarget(stamp).gt(inChange(stamp)))
            .and(inTarget(stamp).le(Sql.timestamp(upTo)));
    return DSL.condition(DSL.coalesce(DSL.field(older), DSL.inline(false)));
  }

  private Condition needsRemoval() {
    if (deletes.flagsRows()) {
      return DSL.falseCondition();
    }
    Condition isInRecycleBin = isWholeRow().and(GONE_AT.isNotNull()).andNot(isOlder());
    return (deletes.removesRows() ? isAmongDeletes().or(isInRecycleBin) : isAmongDeletes())
        .and(table.spec().keepsFlaggedRows() ? isLive() : isPresent());
  }

  private Condition needsFlag() {
    return deletes.flagsRows() ? isAmongDeletes().and(isLive()) : DSL.falseCondition();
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
    return sql.dialect()
        .anyOf(
            columns.stream()
                .map(
                    column ->
                        sql.dialect()
                            .differs(
                                inTarget(column.name()), inChange(column.name()), column.type()))
                .toList());
  }
}
