package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TableChange;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The table of versions beside an object's table, and its columns. Its key is the version's own Id,
 * so the sets of Ids that it inherits are sets of versions.
 *
 * <p>If it is too wide for one table, it is split in its own way, as it may outlast several
 * recreations of the object's table.
 */
final class VersionsTable extends RowsTable {
  static final String SUFFIX = "_versions";
  static final String VALID_FROM = "_valid_from";
  static final String VALID_TO = "_valid_to";
  static final String END_REASON = "_end_reason";

  private final RowsTable target;

  private VersionsTable(RowsTable target) {
    super(
        target.connection(),
        TableSpec.withoutFields(target.spec().object(), nameFor(target), target.columnNames()),
        new Catalog(target.connection()));
    this.target = target;
  }

  static String nameFor(RowsTable target) {
    return target.connection().sql().names().withSuffix(target.spec().name(), SUFFIX);
  }

  /** It need not exist yet. Throws if something else has its name. */
  static VersionsTable of(RowsTable target) {
    VersionsTable versions = new VersionsTable(target);
    if (versions.exists() && versions.layout().find(Column.VERSION_ID) == null) {
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "The history of %s needs the name %s, which another table has."
              .formatted(target.spec().name(), nameFor(target)),
          "Rename that table, or give the object another 'table'.");
    }
    return versions;
  }

  /** Empty unless it exists. A table or view of the user's with its name is passed over. */
  static Optional<VersionsTable> find(RowsTable target) {
    SqlConnection connection = target.connection();
    boolean isOurs =
        new Catalog(connection)
                .columns(nameFor(target)).stream().anyMatch(column -> column.is(Column.VERSION_ID))
            // If it is split into parts, those remain when its view is dropped. A database
            // without keys never splits a table, so it is spared that query.
            || (connection.sql().dialect().hasKeys()
                && new OwnedTables(connection).isListed(nameFor(target), OwnedTables.Role.VIEW));
    return isOurs
        ? Optional.of(new VersionsTable(target)).filter(VersionsTable::exists)
        : Optional.empty();
  }

  @Override
  public void warn(String warning) {
    target.warn(warning);
  }

  @Override
  public List<String> identifyingColumns() {
    return List.of(Column.ID, Column.VERSION_ID, VALID_FROM, VALID_TO, END_REASON);
  }

  /** For a dry run. */
  void assumeAligned() {
    assume(new VersionsDesign(target, layout()).change());
  }

  /**
   * Creates it, or gives it the table's columns and types. The next call finishes an interrupted
   * one.
   */
  void align() {
    apply(new VersionsDesign(target, layout()).change());
    for (FieldDescription field : target.spec().fields()) {
      ValueKind kind = target.column(field).type().kind();
      if (column(field).type().kind().isText() && !kind.isText()) {
        retype(column(field), connection.sql().properties().widest(kind));
      }
    }
  }

  /**
   * Follows the table's column from text to its field's new type. If a number has become a date,
   * old versions still have values such as 12. Those move to a text column beside it.
   */
  private void retype(Column column, ColumnType type) {
    moveAsideUnlessAllConvert(
        column, type, Sql.column(layout().main().get(VALID_TO).name()).isNotNull());
    // The current versions have values of the new type, unless history was off for a while.
    moveAsideUnlessAllConvert(column, type, DSL.noCondition());
    apply(altering(column, type));
  }

  private void moveAsideUnlessAllConvert(Column column, ColumnType type, Condition versions) {
    if (layout().partOf(column.name()).convertsExactly(connection, column, type)) {
      return;
    }
    Sql sql = connection.sql();
    String former = formerValuesOf(column.name());
    Part part = layout().partOf(column.name());
    if (part.find(former) == null) {
      TableChange change = new TableChange(connection, layout(), spec().label(), columnNames());
      change.add(
          layout().parts().indexOf(part),
          new Column(
              former,
              sql.properties().widest(ValueKind.TEXT),
              "Values from before the field's type changed"));
      apply(change);
    }
    Condition these =
        part.name().equals(layout().main().name())
            ? versions
            : Sql.column(part.id())
                .in(
                    DSL.select(Sql.column(part.id()))
                        .from(sql.table(layout().main().name()))
                        .where(versions));
    connection.execute(
        DSL.update(sql.table(part.name()))
            .set(Map.of(Sql.column(former), Sql.column(column.name())))
            .setNull(Sql.column(column.name()))
            .where(Sql.column(column.name()).isNotNull(), these));
  }

  private String formerValuesOf(String column) {
    return connection.sql().names().derived(column, "former");
  }

  /** With the column for values of a former type. */
  @Override
  public List<Column> columnsOf(String field) {
    String column = columnNames().of(field);
    return Stream.of(column, formerValuesOf(column))
        .flatMap(name -> Stream.ofNullable(layout().find(name)))
        .toList();
  }

  /** Commits find a row's current version by it, however many others there are. */
  void indexIfMissing() {
    Part main = layout().main();
    Column id = main.get(Column.ID);
    Catalog catalog = new Catalog(connection);
    if (connection.sql().properties().indexesStamps()
        && !catalog.hasIndex(main.name(), id.name())) {
      connection.execute(
          new Ddl(connection.sql())
              .createIndex(
                  main.name(),
                  catalog.freeIndexName(main.name(), id.name()),
                  List.of(id, main.get(VALID_TO))));
    }
  }

  /** The Ids of the rows that have a current version. */
  IdSet rowsWithCurrentVersion() {
    Part main = layout().main();
    return IdSet.ofTable(connection, main.name(), main.get(Column.ID).name())
        .where(row -> Sql.column(row, main.get(VALID_TO).name()).isNull());
  }

  /** The latest time in {@link #VALID_FROM} or {@link #VALID_TO}; null if there is none. */
  @Nullable Instant latest(String column) {
    String text =
        aggregate(connection.sql().asText(DSL.max(Sql.column(layout().main().get(column).name()))));
    return text == null ? null : StoredValues.instant(text);
  }

  /**
   * When the oldest version that is left was written, by this machine's clock. There must be one.
   */
  Instant firstWrite() {
    return writtenAt(requireNonNull(aggregate(DSL.min(Sql.textColumn(layout().main().id())))));
  }

  /** A version's key begins with the time at which it was written. */
  static Instant writtenAt(String key) {
    return Instant.ofEpochMilli(Long.parseLong(key.substring(0, key.indexOf('-'))));
  }

  private @Nullable String aggregate(Field<String> value) {
    return connection
        .fetch(DSL.select(value).from(connection.sql().table(layout().main().name())))
        .get(0)
        .value1();
  }

  void remove(IdSet versions) {
    if (exists() && !versions.isEmpty()) {
      connection.atomically(
          () -> connection.execute(layout().deleteStatements(connection.sql(), versions)));
    }
  }

  @Override
  public Condition isCurrent() {
    return Sql.column(layout().main().get(VALID_TO).name()).isNull();
  }
}
