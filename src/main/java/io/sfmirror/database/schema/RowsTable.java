package io.sfmirror.database.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.IdRange;
import io.sfmirror.rows.Ids;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * A table of one object's rows: its columns, and what can be asked about it without changing it.
 */
public class RowsTable {

  /** What {@link #isEmpty} and {@link #max} say. */
  public record Extent(boolean isEmpty, @Nullable Watermark max) {}

  protected final SqlConnection connection;
  private final TableSpec spec;
  private final WideTable wide;
  private Layout layout;
  private ColumnNames columnNames;

  /** {@code catalog} may be a snapshot, and is used only for the first look at the table. */
  public RowsTable(SqlConnection connection, TableSpec spec, Catalog catalog) {
    this.connection = connection;
    this.spec = spec;
    this.wide = new WideTable(connection);
    this.layout = new WideTable(catalog).read(spec.name());
    this.columnNames = spec.columns().fittedTo(layout.columnNames());
  }

  public SqlConnection connection() {
    return connection;
  }

  public TableSpec spec() {
    return spec;
  }

  public Layout layout() {
    return layout;
  }

  public boolean exists() {
    return !layout.parts().isEmpty();
  }

  /**
   * False for a table that no run has ever touched, whatever checkpoint is stored under its name.
   */
  public boolean wasWrittenBySfmirror() {
    // Either column is enough here, as a user may have dropped the other. OwnedTables.mayDrop asks
    // for both, because dropping the wrong table loses data.
    return layout.find(Column.SYNCED_AT) != null || layout.find(Column.EXACT) != null;
  }

  public ColumnNames columnNames() {
    return columnNames;
  }

  public @Nullable Column findColumn(String field) {
    return layout.find(columnNames.of(field));
  }

  public boolean hasColumn(String field) {
    return findColumn(field) != null;
  }

  /**
   * The Id's column for another table. It has the same collation, or joins could not use an index.
   */
  public Column idColumnForJoins() {
    Column key = layout.main().get(Column.ID);
    return new Column(
        key.name(),
        connection.sql().properties().widest(ValueKind.ID),
        "",
        true,
        key.declaration());
  }

  /** Every column that may hold values of the field. */
  public List<Column> columnsOf(String field) {
    return Stream.ofNullable(findColumn(field)).toList();
  }

  public Column column(FieldDescription field) {
    return requireNonNull(findColumn(field.name()), field.name());
  }

  /** All but sfmirror's own. */
  public List<String> columns() {
    return layout.columnNames();
  }

  /** The columns that say which record a row is of and, in a table of versions, which version. */
  public List<String> identifyingColumns() {
    return List.of(Column.ID);
  }

  /** Whether any row has a value of the field. It reads the whole table if none has. */
  public boolean holdsValuesOf(String field) {
    return columnsOf(field).stream().map(Column::name).anyMatch(this::holdsValuesIn);
  }

  /** Whether any row has a value in the column. It reads the whole table if none has. */
  public boolean holdsValuesIn(String column) {
    return !layout
        .partOf(column)
        .ids(connection)
        .where(row -> Sql.column(row, column).isNotNull())
        .isEmpty();
  }

  /** Whether it has ever been synced with {@code deletes: flag}. */
  public boolean canFlagRows() {
    return layout.find(Column.DELETED_AT) != null;
  }

  public boolean isEmpty() {
    return layout.parts().stream().allMatch(part -> part.ids(connection).isEmpty());
  }

  /** Null if the table has no value of the field. */
  public @Nullable Watermark max(FieldDescription field) {
    return hasColumn(field.name())
        ? layout.partOf(column(field).name()).max(connection, field, column(field))
        : null;
  }

  /** Reads both in one query, as every run asks this of every table. */
  public Extent extent(FieldDescription field) {
    if (!hasColumn(field.name())) {
      return new Extent(isEmpty(), null);
    }
    Extent ofPart = layout.partOf(column(field).name()).extent(connection, field, column(field));
    return ofPart.isEmpty() && !layout.others().isEmpty() ? new Extent(isEmpty(), null) : ofPart;
  }

  /** Every row, flagged ones too. */
  public IdSet allRows() {
    return exists() ? layout.main().ids(connection) : IdSet.none(connection);
  }

  /** The rows that are not flagged as deleted. */
  public IdSet liveRows() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? allRows()
        : allRows().where(row -> Sql.column(row, deletedAt.name()).isNull());
  }

  public IdSet liveRows(IdRange range) {
    return liveRows()
        .where(
            row ->
                DSL.and(
                    range.after() == null
                        ? DSL.noCondition()
                        : idInByteOrder(row).gt(range.after()),
                    range.upTo() == null
                        ? DSL.noCondition()
                        : idInByteOrder(row).le(range.upTo())));
  }

  /**
   * The range that begins there and has this many live rows, or all the rest if there are fewer.
   */
  public IdRange rangeOf(@Nullable String after, int rows) {
    String row = IdSet.ROW;
    Select<?> sorted =
        liveRows(new IdRange(after, null))
            .select(row, List.of(Sql.column(row, layout.main().id())))
            .orderBy(idInByteOrder(row));
    Select<?> last = connection.sql().dialect().limit(sorted, rows - 1, 1);
    return connection
        .firstRow(last, found -> found.getString(1))
        // Something else may have put a row there, or an added database may sort in another way.
        .filter(id -> Ids.usable(id) && (after == null || id.compareTo(after) > 0))
        .map(id -> new IdRange(after, id))
        .orElse(new IdRange(after, null));
  }

  /** Another tool's table may sort its Ids as words, with a before B. */
  private Field<Object> idInByteOrder(String row) {
    Column id = layout.main().get(Column.ID);
    return connection.sql().dialect().inByteOrder(Sql.column(row, id.name()), id.type());
  }

  public IdSet flaggedRows() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? IdSet.none(connection)
        : allRows().where(row -> Sql.column(row, deletedAt.name()).isNotNull());
  }

  /**
   * The rows that another tool has kept and marked as deleted, as by IsDeleted. They are not
   * flagged in our way.
   */
  public IdSet markedAsDeleted() {
    return ToolColumn.marksIn(layout).isEmpty()
        ? IdSet.none(connection)
        : liveRows().where(this::isMarkedAsDeleted);
  }

  /** For the row of the main part that has this alias. It is null if a mark is. */
  public Condition isMarkedAsDeleted(String row) {
    return DSL.or(
        ToolColumn.marksIn(layout).stream()
            .map(mark -> mark.isMarked(connection.sql(), row))
            .toList());
  }

  /**
   * Whether another tool's own columns, as opposed to that of IsDeleted, mark the row. Empty if
   * there are none.
   */
  public Optional<Condition> isMarkedByOtherTool(String row) {
    return ToolColumn.allIn(layout).stream()
        .filter(ToolColumn::marksDeletes)
        .map(mark -> mark.isMarked(connection.sql(), row))
        .reduce(Condition::or);
  }

  /** The live rows whose lookup holds one of these Ids. No index of sfmirror's helps with that. */
  public IdSet childrenOf(List<String> parentIds, FieldDescription lookup) {
    String column = column(lookup).name();
    return layout
        .partOf(column)
        .ids(connection)
        .where(row -> Sql.column(row, column).in(parentIds))
        .in(liveRows());
  }

  public IdSet childrenOf(IdSet parents, FieldDescription lookup) {
    String column = column(lookup).name();
    return layout.partOf(column).ids(connection).pointingTo(parents, column).in(liveRows());
  }

  /**
   * The live rows of which some columns are not stored at all. That can happen only where a row is
   * stored in parts.
   */
  public IdSet incompleteRows() {
    return layout.others().isEmpty()
        ? IdSet.none(connection)
        : liveRows().notInAll(layout.others().stream().map(part -> part.ids(connection)).toList());
  }

  /** The names of the columns that a feature fills. */
  public List<String> addedColumns() {
    return spec.addedColumns().stream().map(column -> column.nameIn(columnNames)).toList();
  }

  /** Leaves out the user's own columns, and those of fields that are no longer replicated. */
  public List<Column> loadedColumns(Part part) {
    Set<String> ofFields =
        spec.fields().stream()
            .filter(field -> hasColumn(field.name()))
            .map(field -> column(field).name())
            .collect(toSet());
    List<String> added = addedColumns();
    return part.columns().stream()
        .filter(
            column ->
                ofFields.contains(column.name())
                    || column.isOwn()
                    || added.stream().anyMatch(column::is))
        .toList();
  }

  /** Throws unless the Id is a text column, and the primary key where there are keys. */
  public void requireIdColumn() {
    if (connection.sql().dialect().hasKeys()) {
      requirePrimaryKey(layout.main());
      return;
    }
    Column id = layout.main().find(Column.ID);
    if (id == null || !id.type().kind().isText()) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table "
              + spec.name()
              + " does not have a text column id, so sfmirror cannot take it over.",
          "Correct that, or give the object another 'table'.");
    }
  }

  /** The Ids that several rows have. There are none under a primary key. */
  public IdSet duplicateIds() {
    if (connection.sql().dialect().hasKeys()) {
      return IdSet.none(connection);
    }
    Select<Record1<Object>> ids =
        withCopy().map(rows -> rows.withRepeatedKey(Column.ID)).reduce(Select::union).orElseThrow();
    return IdSet.ofQuery(connection, ids, layout.main().id());
  }

  /** Yields this column of the rows whose key is in the table more than once. */
  public Select<Record1<Object>> withRepeatedKey(String column) {
    Part main = layout.main();
    Field<Object> key = Sql.column(main.id());
    Field<Object> wanted = Sql.column(main.get(column).name());
    return DSL.select(DSL.min(wanted).as(wanted.getUnqualifiedName()))
        .from(connection.sql().table(main.name()))
        .where(key.isNotNull())
        .groupBy(key)
        .having(DSL.count().gt(1));
  }

  public void requirePrimaryKey(Part part) {
    Column id = part.find(Column.ID);
    if (id == null
        || !id.type().kind().isText()
        || !new Catalog(connection).primaryKey(part.name()).equals(List.of(id.name()))) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table "
              + part.name()
              + " does not have a text column id as its primary key, so sfmirror cannot take it"
              + " over.",
          "Add that key, or give the object another 'table'.");
    }
  }

  /** Describes each foreign key that leads from or to the table. */
  public List<String> foreignKeys() {
    return layout.parts().stream()
        .flatMap(part -> new Catalog(connection).foreignKeys(part.name()).stream())
        .toList();
  }

  /** Throws if a table that sfmirror may not drop has the name of the work table. */
  public void requireFreeWorkName() {
    new OwnedTables(connection).requireFreeForWork(spec.workName());
  }

  /**
   * What has to change for the table to exist and hold its fields.
   *
   * @param takenOver whether another tool may have made the table. Its stamps then get indexes, and
   *     its narrow columns count as unfilled.
   * @param newIndexes fields that get an index unless they have one, although their columns exist
   */
  public TableChange alignment(boolean takenOver, List<FieldDescription> newIndexes) {
    return new ColumnDesign(connection, spec, layout).design(takenOver, newIndexes);
  }

  /** The change that gives the field's column the field's own type. */
  public TableChange retyping(FieldDescription field) {
    return altering(field, connection.sql().properties().widest(field.kind()));
  }

  /** The column stays in its part, as work tables may be following it. */
  public TableChange altering(FieldDescription field, ColumnType type) {
    Column now = column(field);
    Column labelled =
        new Column(now.name(), now.type(), field.label(), now.nullable(), now.declaration());
    TableChange change = new TableChange(connection, layout, spec.label(), columnNames);
    change.alter(labelled, labelled.with(type));
    return change;
  }

  /** The column also comes to allow nulls, and moves if its part has no room for the type. */
  public TableChange altering(Column column, ColumnType type) {
    TableChange change = new TableChange(connection, layout, spec.label(), columnNames);
    change.alterOrMove(column, column.with(type));
    return change;
  }

  /**
   * From here on this view describes the columns as if the change had been made. The database stays
   * as it is.
   */
  public void assume(TableChange change) {
    layout = change.after();
  }

  public void apply(TableChange change) {
    if (change.apply()) {
      layout = wide.read(spec.name());
      viewWarning().ifPresent(this::warn);
    }
  }

  /** Does nothing here. A table that is locked passes the warning to its run. */
  public void warn(String warning) {}

  /** Empty unless it has more columns than a view can have. */
  public Optional<String> viewWarning() {
    return wide.viewWarning(layout, spec.object());
  }

  /**
   * The statements that drop the table, if it exists, and create it. Throws if it is not sfmirror's
   * to drop.
   */
  public List<String> recreateStatements() {
    return Stream.concat(dropStatements().stream(), creation().statements().stream()).toList();
  }

  private TableChange creation() {
    Layout empty = new Layout(spec.name(), List.of());
    return new ColumnDesign(connection, spec, empty).design(false, List.of());
  }

  /** Like {@link #assume}, as if the table had been dropped and created. */
  public void assumeRecreated() {
    layout = creation().after();
    columnNames = spec.columns().fittedTo(List.of());
  }

  /** Throws if the table is not sfmirror's to drop, or a view depends on it. */
  public List<String> dropStatements() {
    if (!wasCreatedBySfmirror()) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "sfmirror did not create the table " + spec.name() + ", so it will not drop it.",
          "Drop it yourself, or let sync take it over.");
    }
    requireNoViews("Drop the view first, or reload with sync --full.");
    return wide.drop(layout);
  }

  /** Whether all of its parts are sfmirror's to drop. */
  public boolean wasCreatedBySfmirror() {
    return layout.parts().stream()
        .allMatch(part -> new OwnedTables(connection).mayDrop(layout, part));
  }

  /** Throws if a user's view keeps the table from being dropped. */
  public void requireNoViews(String remedy) {
    Catalog catalog = new Catalog(connection);
    Set<String> views = new TreeSet<>(exists() ? catalog.views(spec.name(), null) : List.of());
    layout.parts().forEach(part -> views.addAll(catalog.views(part.name(), null)));
    views.remove(spec.name());
    if (!views.isEmpty()) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The view " + String.join(", ", views) + " depends on " + spec.name() + ".",
          remedy);
    }
  }

  public void dropTables() {
    List<String> statements = dropStatements();
    connection.atomically(() -> connection.execute(statements));
    Stream.concat(layout.parts().stream().map(Part::name), Stream.of(spec.name()))
        .distinct()
        .forEach(new OwnedTables(connection)::remove);
    layout = new Layout(spec.name(), List.of());
    columnNames = spec.columns().fittedTo(List.of());
  }

  /** This table, and any in which a feature keeps copies of its rows. */
  public Stream<RowsTable> withCopy() {
    return Stream.of(this);
  }

  /**
   * For a statement on the main part: the rows that stand for their records as those are now. A
   * copy with earlier states has others too.
   */
  public Condition isCurrent() {
    return DSL.noCondition();
  }
}
