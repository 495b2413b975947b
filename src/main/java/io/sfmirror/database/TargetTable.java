package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;

/** One object's table, or the tables under its view. */
public final class TargetTable {
  private final DatabaseSession session;
  private final Sql sql;
  private final TableSpec spec;
  private Layout layout;
  private boolean untouched;

  public TargetTable(DatabaseSession session, TableSpec spec) {
    this.session = session;
    this.sql = session.sql();
    this.spec = spec;
    this.layout = Layout.read(session, spec.name());
  }

  public TableSpec spec() {
    return spec;
  }

  Layout layout() {
    return layout;
  }

  public boolean exists() {
    return !layout.parts().isEmpty();
  }

  /**
   * False for a table that no run has ever touched, whatever checkpoint is stored under its name.
   */
  public boolean wasWrittenBySfmirror() {
    return layout.find(Column.SYNCED_AT) != null || layout.find(Column.EXACT) != null;
  }

  public boolean hasColumn(String field) {
    return layout.find(sql.names().of(field)) != null;
  }

  Column column(FieldDescription field) {
    return requireNonNull(layout.find(sql.names().of(field.name())), field.name());
  }

  /** A table that something else created is taken over if its key is the Id. */
  public void requireIdKey() {
    requireIdKey(layout.main());
  }

  void requireIdKey(Part part) {
    Column id = part.find(Column.ID);
    if (id == null
        || !id.storage().kind().isText()
        || !new Catalog(session).primaryKey(part.name()).equals(List.of(id.name()))) {
      throw Failure.usage(
          "The table "
              + part.name()
              + " does not have a text column id as its primary key, so sfmirror cannot take it"
              + " over. Add that key, or give the object another 'table'.");
    }
  }

  /**
   * A table that is {@code untried} may be another tool's: its stamps get indexes, and narrow
   * columns are refilled.
   */
  public TableDesign design(boolean untried) {
    return new TableDesign(session, spec, layout, untried);
  }

  /** The design for when the table has been dropped. */
  public TableDesign designAfresh() {
    return new TableDesign(
        session, spec, new Layout(spec.name(), List.of(), false, List.of()), false);
  }

  public void apply(TableDesign design) {
    apply(design.change());
  }

  /** From here on, changes to columns are only pretended: for a dry run, and for verify. */
  public void leaveUntouched() {
    untouched = true;
  }

  private void apply(TableChange change) {
    if (untouched) {
      layout = change.after();
    } else if (change.apply()) {
      layout = Layout.read(session, spec.name());
    }
  }

  /** Throws if the table is not sfmirror's to drop, or a view depends on it. */
  public List<String> dropStatements() {
    Registry registry = new Registry(session);
    Ddl ddl = new Ddl(sql);
    Set<String> views = new TreeSet<>(new Catalog(session).views(spec.name(), null));
    List<String> statements =
        new ArrayList<>(layout.wide() ? ddl.dropView(spec.name()) : List.of());
    for (Part part : layout.parts()) {
      // The name may have passed to another table since. A copy has the columns, but no key.
      if (registry.role(part.name()) != Registry.Role.TARGET
          || !layout.main().hasOwnColumns()
          || part.find(Column.SYNCED_AT) == null
          || new Catalog(session).primaryKey(part.name()).isEmpty()) {
        throw Failure.usage(
            "sfmirror did not create the table "
                + part.name()
                + ", so it will not drop it. Drop it yourself, or let sync take it over.");
      }
      views.addAll(new Catalog(session).views(part.name(), null));
      // The last part goes first, so that an interrupted drop leaves no gap in the numbering.
      statements.addAll(layout.wide() ? 1 : 0, ddl.dropTable(part.name()));
    }
    views.remove(spec.name());
    if (!views.isEmpty()) {
      throw Failure.usage(
          "The view "
              + String.join(", ", views)
              + " depends on "
              + spec.name()
              + ". Drop the view first, or reload with sync --full.");
    }
    return statements;
  }

  public void drop() {
    List<String> statements = dropStatements();
    session.atomically(() -> statements.forEach(session::execute));
    Registry registry = new Registry(session);
    Stream.concat(layout.parts().stream().map(Part::name), Stream.of(spec.name()))
        .forEach(registry::remove);
    layout = Layout.read(session, spec.name());
  }

  void alter(FieldDescription field, Storage storage) {
    TableChange change = new TableChange(session, layout, spec.label());
    change.alter(column(field), new Column(column(field).name(), storage, field.label()));
    apply(change);
  }

  /** Throws, naming the view, if one will keep the field's column from getting its new type. */
  public void requireAlterable(FieldDescription field) {
    new TableChange(session, layout, spec.label()).needsOwnViewDropped(column(field).name());
  }

  /**
   * Gives a text column its field's type. False, with nothing changed, if a value would not
   * survive.
   */
  public boolean retype(FieldDescription field) {
    Column column = column(field);
    Storage storage = sql.types().widest(field.kind());
    if (!column.storage().kind().isText()) {
      return true;
    }
    String name = sql.quote(column.name());
    String values =
        "SELECT "
            + name
            + " FROM "
            + sql.table(layout.partOf(column.name()).name())
            + " WHERE "
            + name
            + " IS NOT NULL";
    if (!session.all(values, row -> survives(row.getString(1), storage))) {
      return false;
    }
    alter(field, storage);
    return true;
  }

  private static boolean survives(String value, Storage storage) {
    if (storage.kind().isNumber()) {
      BigDecimal number = Values.number(value);
      return number != null && Values.fits(number, storage) && number.toPlainString().equals(value);
    }
    boolean bare = storage.kind() == ValueKind.DATETIME && !value.endsWith("Z");
    return (storage.kind() == ValueKind.BOOLEAN
            ? Values.bool(value)
            : Values.temporal(storage.kind(), bare ? value + "Z" : value))
        != null;
  }

  /** Every row, flagged ones too. */
  public IdSet all() {
    return exists() ? IdSet.of(session, layout.main()) : IdSet.none(session);
  }

  /** The rows that are not flagged as deleted. */
  public IdSet live() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? all()
        : all().where(row -> row + "." + sql.quote(deletedAt.name()) + " IS NULL");
  }

  /** For each further part of a wide object, the live rows that it lacks. */
  public List<IdSet> incomplete() {
    return layout.parts().stream()
        .skip(1)
        .map(part -> live().notIn(IdSet.of(session, part)))
        .toList();
  }

  public IdSet flagged() {
    Column deletedAt = layout.find(Column.DELETED_AT);
    return deletedAt == null
        ? IdSet.none(session)
        : all().where(row -> row + "." + sql.quote(deletedAt.name()) + " IS NOT NULL");
  }

  /** Throws if a table that sfmirror may not drop has the work table's name. */
  public void requireFreeWorkName() {
    new Registry(session).requireFreeForWork(spec.workName());
  }

  public boolean isEmpty() {
    return layout.parts().stream().allMatch(part -> IdSet.of(session, part).first(1).isEmpty());
  }

  /** Null if the table has no value of the field. */
  public @Nullable Watermark max(FieldDescription field) {
    return hasColumn(field.name())
        ? max(session, layout.partOf(column(field).name()), field)
        : null;
  }

  static @Nullable Watermark max(DatabaseSession session, Part part, FieldDescription field) {
    Sql sql = session.sql();
    String column = part.get(sql.names().of(field.name())).name();
    String text =
        session.jooq(
            jooq ->
                jooq.select(
                        DSL.max(DSL.field(DSL.quotedName(column))).cast(SQLDataType.VARCHAR(100)))
                    .from(sql.jooqTable(part.name()))
                    .fetchSingle()
                    .value1());
    if (text == null) {
      return null;
    }
    try {
      return field.kind().isNumber()
          ? Watermark.of(new BigDecimal(text))
          : Watermark.of(Sql.instant(text));
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      // Something else put it there. Reading everything is always right.
      return null;
    }
  }

  /** Whether a first load can go straight into the table. */
  public boolean takesDirectLoad() {
    if (!sql.dialect().loadsWholeRows()) {
      return true;
    }
    Set<String> loaded =
        spec.fields().stream().map(field -> column(field).name()).collect(Collectors.toSet());
    return new Registry(session).role(spec.name()) == Registry.Role.TARGET
        && layout.main().columns().stream()
            .allMatch(column -> loaded.contains(column.name()) || column.isOwn());
  }
}
