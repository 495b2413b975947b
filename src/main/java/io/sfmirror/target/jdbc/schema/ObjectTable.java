package io.sfmirror.target.jdbc.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.files.FolderOwner;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.IdRange;
import io.sfmirror.rows.Ids;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.ReadOnlyTable.Extent;
import io.sfmirror.target.SchemaChange;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.OwnedTables.Role;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.text.Hashes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** One object's table in a JDBC database: its columns, and the queries on its rows. */
public class ObjectTable implements ReadOnlyTable {
  private static final Pattern MARKS_DELETES = Pattern.compile("(?i)is_?deleted|_fivetran_deleted");

  protected final SqlConnection connection;
  private final TableSpec spec;
  private final WideTable wide;
  private Layout layout;
  private ColumnNames columnNames;

  /** {@code catalog} may be a snapshot, and is used only for the first look at the table. */
  public ObjectTable(SqlConnection connection, TableSpec spec, Catalog catalog) {
    this.connection = connection;
    this.spec = spec;
    this.wide = new WideTable(connection);
    this.layout = new WideTable(connection, catalog).read(spec.name());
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

  @Override
  public boolean exists() {
    return !layout.parts().isEmpty();
  }

  @Override
  public FolderOwner filesOwner() {
    // What follows the address may hold a password.
    String address =
        connection.call(() -> connection.jdbc().getMetaData().getURL()).split("[?;]", 2)[0];
    return new FolderOwner(
        connection.sql().schema() + "." + spec.name(),
        new OwnedTables(connection).filesOwnerId(spec.name()).orElse(null),
        Hashes.hex(address));
  }

  @Override
  public boolean wasWrittenBySfmirror() {
    // Either column is enough here, as a user may have dropped the other. OwnedTables.mayDrop asks
    // for both, because dropping the wrong table loses data.
    return layout.find(Column.SYNCED_AT) != null || layout.find(Column.EXACT) != null;
  }

  @Override
  public ColumnNames columnNames() {
    return columnNames;
  }

  public @Nullable Column findColumn(String field) {
    return layout.find(columnNames.of(field));
  }

  @Override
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

  @Override
  public List<String> columns() {
    return layout.columnNames();
  }

  @Override
  public boolean holdsValuesOf(String field) {
    return columnsOf(field).stream()
        .anyMatch(column -> layout.partOf(column.name()).hasValuesIn(connection, column));
  }

  @Override
  public boolean canFlagRows() {
    return layout.find(Column.DELETED_AT) != null;
  }

  @Override
  public boolean isEmpty() {
    return layout.parts().stream().allMatch(part -> part.ids(connection).first(1).isEmpty());
  }

  @Override
  public @Nullable Watermark max(FieldDescription field) {
    return hasColumn(field.name())
        ? layout.partOf(column(field).name()).max(connection, field, column(field))
        : null;
  }

  @Override
  public Extent extent(FieldDescription field) {
    if (!hasColumn(field.name())) {
      return new Extent(isEmpty(), null);
    }
    Extent ofPart = layout.partOf(column(field).name()).extent(connection, field, column(field));
    return ofPart.isEmpty() && !layout.others().isEmpty() ? new Extent(isEmpty(), null) : ofPart;
  }

  @Override
  public SqlIdSet allRows() {
    return exists() ? layout.main().ids(connection) : SqlIdSet.none(connection);
  }

  @Override
  public SqlIdSet liveRows() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? allRows()
        : allRows().where(row -> Sql.column(row, deletedAt.name()).isNull());
  }

  @Override
  public SqlIdSet liveRows(IdRange range) {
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

  @Override
  public IdRange rangeOf(@Nullable String after, int rows) {
    String row = SqlIdSet.ROW;
    return connection
        .query(
            liveRows(new IdRange(after, null))
                .select(row, List.of(Sql.column(row, layout.main().id())))
                .orderBy(idInByteOrder(row))
                .limit(1)
                .offset(rows - 1),
            1,
            found -> found.getString(1))
        .stream()
        // Something else may have put a row there, or an added database may sort in another way.
        .filter(id -> Ids.usable(id) && (after == null || id.compareTo(after) > 0))
        .map(id -> new IdRange(after, id))
        .findFirst()
        .orElse(new IdRange(after, null));
  }

  /** Another tool's table may sort its Ids as words, with a before B. */
  private Field<Object> idInByteOrder(String row) {
    Column id = layout.main().get(Column.ID);
    return connection.sql().dialect().inByteOrder(Sql.column(row, id.name()), id.type());
  }

  @Override
  public SqlIdSet flaggedRows() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? SqlIdSet.none(connection)
        : allRows().where(row -> Sql.column(row, deletedAt.name()).isNotNull());
  }

  @Override
  public SqlIdSet markedAsDeleted() {
    List<Column> marks =
        !exists()
            ? List.of()
            : layout.main().columns().stream()
                .filter(
                    column ->
                        column.type().kind() == ValueKind.BOOLEAN
                            && MARKS_DELETES.matcher(column.name()).matches())
                .toList();
    return marks.isEmpty()
        ? SqlIdSet.none(connection)
        : liveRows()
            .where(
                row ->
                    DSL.or(
                        marks.stream()
                            .map(
                                mark -> Sql.column(row, mark.name()).coerce(Boolean.class).eq(true))
                            .toList()));
  }

  @Override
  public SqlIdSet childrenOf(List<String> parentIds, FieldDescription lookup) {
    String column = column(lookup).name();
    return layout
        .partOf(column)
        .ids(connection)
        .where(row -> Sql.column(row, column).in(parentIds))
        .in(liveRows());
  }

  @Override
  public SqlIdSet childrenOf(IdSet parents, FieldDescription lookup) {
    String column = column(lookup).name();
    return layout.partOf(column).ids(connection).pointingTo(parents, column).in(liveRows());
  }

  @Override
  public SqlIdSet incompleteRows() {
    return layout.others().isEmpty()
        ? SqlIdSet.none(connection)
        : liveRows().notInAll(layout.others().stream().map(part -> part.ids(connection)).toList());
  }

  /**
   * DuckDB's appender has to be given every column, in the type that sfmirror would have chosen.
   */
  @Override
  public boolean takesDirectLoad() {
    if (!connection.sql().dialect().hasTransactions()) {
      return false;
    }
    if (!exists() || connection.sql().dialect().loadMethod() != Dialect.LoadMethod.APPENDER) {
      return true;
    }
    return new OwnedTables(connection).isListed(spec.name(), Role.TARGET)
        && loadedColumns(layout.main()).equals(layout.main().columns());
  }

  /** The names of the columns for files: each one's path, and its SHA-256. */
  public List<String> fileColumns() {
    return spec.files().stream()
        .map(file -> columnNames.of(file.name()))
        .flatMap(path -> Stream.of(path, connection.sql().names().sha256Of(path)))
        .toList();
  }

  /** Leaves out the user's own columns, and those of fields that are no longer replicated. */
  public List<Column> loadedColumns(Part part) {
    Set<String> ofFields =
        spec.fields().stream()
            .filter(field -> hasColumn(field.name()))
            .map(field -> column(field).name())
            .collect(toSet());
    List<String> ofFiles = fileColumns();
    return part.columns().stream()
        .filter(
            column ->
                ofFields.contains(column.name())
                    || column.isOwn()
                    || ofFiles.stream().anyMatch(column::is))
        .toList();
  }

  @Override
  public void requireUniqueIds() {
    if (connection.sql().dialect().hasKeys()) {
      requirePrimaryKey(layout.main());
      return;
    }
    Column id = layout.main().find(Column.ID);
    // In sfmirror's own table, duplicates are for verify to report and to repair.
    if (id == null
        || !id.type().kind().isText()
        || (!wasWrittenBySfmirror() && !duplicateIds().first(1).isEmpty())) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table "
              + spec.name()
              + " does not have a text column id with each Id once, so sfmirror cannot take it"
              + " over.",
          "Correct that, or give the object another 'table'.");
    }
  }

  @Override
  public SqlIdSet duplicateIds() {
    if (connection.sql().dialect().hasKeys()) {
      return SqlIdSet.none(connection);
    }
    // The versions count too, as a sync gives each copy of a duplicated row a version.
    Select<Record1<Object>> ids =
        VersionsTable.withVersions(this)
            .map(rows -> rows.withRepeatedKey(Column.ID))
            .reduce(Select::union)
            .orElseThrow();
    return SqlIdSet.ofQuery(connection, ids, layout.main().id());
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

  @Override
  public List<String> foreignKeys() {
    return layout.parts().stream()
        .flatMap(part -> new Catalog(connection).foreignKeys(part.name()).stream())
        .toList();
  }

  @Override
  public void requireFreeWorkName() {
    new OwnedTables(connection).requireFreeForWork(spec.workName());
  }

  @Override
  public SchemaChange alignment(boolean takenOver, List<FieldDescription> newIndexes) {
    return ColumnDesign.of(connection, spec, layout, takenOver, newIndexes);
  }

  @Override
  public SchemaChange retyping(FieldDescription field) {
    return altering(field, connection.sql().properties().widest(field.kind()));
  }

  /** The column stays in its part, as work tables may be following it. */
  public SchemaChange altering(FieldDescription field, ColumnType type) {
    Column now = column(field);
    Column labelled = new Column(now.name(), now.type(), field.label(), now.nullable(), null);
    TableChange change = new TableChange(connection, layout, spec.label(), columnNames);
    change.alter(labelled, labelled.with(type));
    return change;
  }

  /** The column also comes to allow nulls, and moves if its part has no room for the type. */
  public SchemaChange altering(Column column, ColumnType type) {
    TableChange change = new TableChange(connection, layout, spec.label(), columnNames);
    change.alterOrMove(column, column.with(type));
    return change;
  }

  @Override
  public void assume(SchemaChange change) {
    layout = ((TableChange) change).after();
  }

  public void apply(SchemaChange change) {
    if (((TableChange) change).apply()) {
      layout = wide.read(spec.name());
    }
  }

  @Override
  public List<String> recreateStatements() {
    return Stream.concat(dropStatements().stream(), creation().statements().stream()).toList();
  }

  private TableChange creation() {
    return ColumnDesign.of(connection, spec, new Layout(spec.name(), List.of()), false, List.of());
  }

  @Override
  public List<String> versionsStatements(boolean anew) {
    List<String> statements = new ArrayList<>();
    if (anew) {
      VersionsTable.find(this).map(ObjectTable::dropStatements).ifPresent(statements::addAll);
    }
    if (spec.keepsVersions()) {
      Layout before = VersionsTable.of(this).layout();
      statements.addAll(
          new VersionsDesign(this, anew ? new Layout(before.name(), List.of()) : before)
              .change()
              .statements());
    }
    return statements;
  }

  @Override
  public boolean hasVersions() {
    return VersionsTable.find(this).isPresent();
  }

  @Override
  public void assumeRecreated() {
    layout = creation().after();
    columnNames = spec.columns().fittedTo(List.of());
  }

  /** Throws if the table is not sfmirror's to drop, or a view depends on it. */
  List<String> dropStatements() {
    Catalog catalog = new Catalog(connection);
    Set<String> views = new TreeSet<>(exists() ? catalog.views(spec.name(), null) : List.of());
    for (Part part : layout.parts()) {
      if (!new OwnedTables(connection).mayDrop(layout, part)) {
        throw new Failure(
            Code.UNUSABLE_TABLE,
            "sfmirror did not create the table " + part.name() + ", so it will not drop it.",
            "Drop it yourself, or let sync take it over.");
      }
      views.addAll(catalog.views(part.name(), null));
    }
    views.remove(spec.name());
    if (!views.isEmpty()) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The view " + String.join(", ", views) + " depends on " + spec.name() + ".",
          "Drop the view first, or reload with sync --full.");
    }
    return wide.drop(layout);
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
}
