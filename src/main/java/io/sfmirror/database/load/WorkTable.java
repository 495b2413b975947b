package io.sfmirror.database.load;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.OwnedTables.Role;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.TableChange;
import io.sfmirror.database.schema.WideTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.RowSink;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** One work table. */
public final class WorkTable {
  private final RowsTable target;
  private final SqlConnection connection;
  private final Sql sql;
  private final RowPipeline pipeline;
  private final Supplier<Loader> loaders;
  private final Loader idLoader;
  private final Consumer<TableChange> widenTarget;
  private final boolean hasRandomName;
  private final Content content;
  private final List<FieldDescription> fields;
  private final List<Part> parts = new ArrayList<>();
  // For each part, the index of the target's part that it belongs to.
  private final List<Integer> targetParts = new ArrayList<>();
  private boolean created;
  private boolean checked = true;
  private long delivered;
  private long nextSequence;
  private long rows;

  /** {@code widenTarget} is called when a value needs a wider column than the target has. */
  public WorkTable(
      RowsTable target,
      RowPipeline pipeline,
      Supplier<Loader> loaders,
      Loader idLoader,
      Consumer<TableChange> widenTarget,
      String name,
      boolean hasRandomName,
      Content content,
      List<FieldDescription> fields) {
    this.target = target;
    this.connection = target.connection();
    this.sql = connection.sql();
    this.pipeline = pipeline;
    this.loaders = loaders;
    this.idLoader = idLoader;
    this.widenTarget = widenTarget;
    this.hasRandomName = hasRandomName;
    this.content = content;
    this.fields = fields;
    design(name);
  }

  private void design(String name) {
    Layout layout = target.layout();
    Column id = target.idColumnForJoins();
    Set<String> wanted =
        fields.stream().skip(1).map(field -> target.column(field).name()).collect(toSet());
    for (int i = 0; i < layout.parts().size(); i++) {
      List<Column> columns = new ArrayList<>(List.of(id));
      layout.parts().get(i).columns().stream()
          .filter(column -> wanted.contains(column.name()))
          .forEach(column -> columns.add(staged(column)));
      if (i == 0) {
        columns.add(own(Column.EXACT, ValueKind.TEXT));
      } else if (columns.size() == 1) {
        continue;
      }
      columns.addAll(
          List.of(
              own(Column.DELETED_AT, ValueKind.DATETIME), own(Column.SEQUENCE, ValueKind.INTEGER)));
      parts.add(new Part(i == 0 ? name : WideTable.partName(sql.names(), name, i), columns));
      targetParts.add(i);
    }
  }

  private Column staged(Column column) {
    ValueKind kind = column.type().kind();
    if (kind.isText()) {
      // This drops what the catalog said of the target's column, such as NOT NULL. Another tool's
      // TEXT
      // on MySQL has 16,383 characters, and two VARCHARs of that length would not fit in a row.
      int longest = sql.properties().number("varchar.longest");
      boolean isTooLong = longest > 0 && column.type().size() > longest;
      return column.with(isTooLong ? sql.properties().widest(ValueKind.TEXT) : column.type());
    }
    boolean asDecimal = kind.isNumber() && sql.properties().stagesDecimals();
    return column.with(sql.properties().widest(asDecimal ? ValueKind.DECIMAL : kind));
  }

  private Column own(String column, ValueKind kind) {
    Column existing = target.layout().find(column);
    return sql.newColumn(existing == null ? sql.names().of(column) : existing.name(), kind);
  }

  public SqlConnection connection() {
    return connection;
  }

  public RowsTable target() {
    return target;
  }

  public Content content() {
    return content;
  }

  /** Whether it is one of the columns by which changes are followed. */
  public boolean isStamp(Column column) {
    return target.spec().changeFields().all().stream()
        .anyMatch(field -> column.is(target.column(field).name()));
  }

  public Layout layout() {
    return new Layout(parts.get(0).name(), parts);
  }

  public Part targetOf(Part part) {
    return target.layout().parts().get(targetParts.get(parts.indexOf(part)));
  }

  /**
   * Whether a merge of this part may insert rows. A row is inserted only with all of its values.
   *
   * <p>Say a formula is refreshed while another program deletes a row. A merge would bring that row
   * back, empty but for its Id and the formula. The one exception is a further part whose every
   * field was read, as when new fields have just started that part.
   */
  public boolean mayInsert(Part part) {
    return content == Content.WHOLE_ROWS
        || (layout().others().contains(part)
            && target.spec().fields().stream()
                .map(field -> target.column(field).name())
                .allMatch(
                    column -> targetOf(part).find(column) == null || part.find(column) != null));
  }

  public long rows() {
    return rows;
  }

  /** How many rows Salesforce has sent, repeats and rejected ones included. */
  public long delivered() {
    return delivered;
  }

  /**
   * Streams rows in. A row that cannot be stored goes to the rejects. If the source runs out of API
   * calls, the rows before that are loaded all the same.
   */
  public void load(Consumer<RowSink> source) {
    AtomicReference<@Nullable Failure> limit = new AtomicReference<>();
    Consumer<RowSink> untilLimit =
        sink -> {
          try {
            source.accept(sink);
          } catch (Failure e) {
            if (!Failure.isApiLimit(e)) {
              throw e;
            }
            limit.set(e);
          }
        };

    load(untilLimit, new IntoWorkTable(null), target.spec().deletes().appliesDeletes());
    Failure met = limit.get();
    if (met != null) {
      throw met;
    }
  }

  /**
   * For rows that are copied into the target as they are. {@code onCursor} is called on this
   * thread, once the rows before that cursor are in the work table.
   */
  public void loadWithCursors(Consumer<RowSink> source, Consumer<String> onCursor) {
    load(source, new IntoWorkTable(onCursor), target.spec().deletes().flagsRows());
  }

  private void load(Consumer<RowSink> source, Destination destination, boolean keepDeleted) {
    // Another work table may have widened a column since.
    fields.stream().skip(1).forEach(this::followTarget);
    try (Loader loader = loaders.get()) {
      delivered += pipeline.run(source, fields, destination, loader, keepDeleted, nextSequence);
    }
  }

  /** For a table of Ids alone. */
  public void add(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    RowBatch batch = idLoader.newBatch(parts.get(0));
    long sequence = nextSequence;
    for (String id : ids) {
      // The columns are the Id, _exact, _deleted_at and _seq.
      batch.add(id, null, null, Long.toString(sequence++));
    }
    Destination destination = new IntoWorkTable(null);
    destination.prepare();
    destination.write(List.of(batch), ids.size());
  }

  /**
   * Creates one real work table for the target, and lists it as ours. No other table can have a
   * random name, so that is not looked for.
   */
  public static void create(Part part, RowsTable target, boolean hasRandomName) {
    SqlConnection connection = target.connection();
    OwnedTables owned = new OwnedTables(connection);
    if (!hasRandomName) {
      owned.requireFreeForWork(part.name());
    }
    owned.add(part.name(), Role.WORK, target.spec().name());
    if (!hasRandomName) {
      connection.execute(new Ddl(connection.sql()).dropTable(part.name()));
    }
    connection.execute(createStatements(part, connection));
  }

  public List<String> createdTables() {
    return created ? parts.stream().map(Part::name).toList() : List.of();
  }

  public static List<String> createStatements(Part part, SqlConnection connection) {
    return new Ddl(connection.sql())
        .createWorkTable(part, new Catalog(connection).freeIndexName(part.name(), "id"));
  }

  /** For a dry run: sets of its Ids are then queries, as they would be if it had rows. */
  public void assumeCreated() {
    created = true;
  }

  /**
   * The Ids of the rows loaded so far. It first checks them: it throws unless all of them arrived,
   * and keeps only the newest row of each Id. More may be loaded afterwards.
   */
  public IdSet checkedIds() {
    if (!checked) {
      checkAndDeduplicate();
      checked = true;
    }
    return created ? parts.get(0).ids(connection) : IdSet.none(connection);
  }

  private void checkAndDeduplicate() {
    Part main = parts.get(0);
    long distinct = rows;
    for (Part part : parts) {
      connection.execute(new Ddl(sql).analyze(part));
      long[] counts =
          connection.numbers(
              DSL.select(DSL.count(), DSL.countDistinct(Sql.column(part.id())))
                  .from(sql.table(part.name())));
      if (counts[0] != rows) {
        throw new Failure(
            Code.UNSAFE_CHANGE,
            "The work table %s has %s instead of %s, so nothing was merged."
                .formatted(part.name(), Plural.of(counts[0], "row"), rows),
            "Check that nothing else writes to it; the next run tries again.");
      }
      distinct = counts[1];
    }
    if (distinct < rows) {
      // A retried call repeats rows. The newest stamp wins, and among equal stamps the copy that
      // came last.
      FieldDescription editStamp = target.spec().changeFields().editStamp();
      String stamp =
          editStamp != null && fields.contains(editStamp)
              ? sql.quote(target.column(editStamp).name())
              : "";
      String sequence = main.get(Column.SEQUENCE).name();
      connection.execute(
          Template.KEEP_NEWEST,
          Map.of(
              "table", sql.quotedTable(main.name()),
              "id", sql.quote(main.id()),
              "sequence", sql.quote(sequence),
              "stamp", stamp));
      for (Part part : layout().others()) {
        Table<?> table = sql.table(part.name());
        Field<Object> own = DSL.field(table.getQualifiedName().append(DSL.quotedName(sequence)));
        connection.execute(
            DSL.deleteFrom(table)
                .whereNotExists(
                    DSL.select(DSL.inline(1))
                        .from(sql.table(main.name(), "m"))
                        .where(Sql.column("m", sequence).eq(own))));
      }
      rows = distinct;
    }
  }

  /** How many records arrived and were dropped, because they are erased. */
  public long erasedRows() {
    return pipeline.erasedRows();
  }

  /** The rows that came from the recycle bin. */
  public IdSet deleted() {
    return checkedIds()
        .where(row -> Sql.column(row, parts.get(0).get(Column.DELETED_AT).name()).isNotNull());
  }

  /** Takes out those of these rows that came from the recycle bin, so that they delete nothing. */
  public void discardDeleted(IdSet ids) {
    remove(deleted().in(ids));
  }

  /** The rows that did not come from the recycle bin. */
  public IdSet live() {
    return checkedIds()
        .where(row -> Sql.column(row, parts.get(0).get(Column.DELETED_AT).name()).isNull());
  }

  /** The rows whose value of a datetime field is at or after the time. */
  public IdSet since(FieldDescription field, Instant time) {
    Column column = target.column(field);
    Field<Object> literal =
        column.type().kind().isText() ? DSL.inline((Object) Values.of(time)) : sql.timestamp(time);
    return checkedIds().where(row -> Sql.column(row, column.name()).ge(literal));
  }

  public @Nullable Watermark max(FieldDescription field) {
    return created ? parts.get(0).max(connection, field, target.column(field)) : null;
  }

  /** Returns how many rows went. The set must not depend on any part but the first. */
  public long remove(IdSet unwanted) {
    long count = unwanted.count();
    if (count > 0) {
      connection.execute(layout().deleteStatements(sql, unwanted));
      rows -= count;
    }
    return count;
  }

  /** Gives the field's column the type that it now has in the target. */
  private void followTarget(FieldDescription field) {
    Column wanted = staged(target.column(field));
    for (int i = 0; i < parts.size(); i++) {
      Column column = parts.get(i).find(wanted.name());
      if (column != null && !column.type().equals(wanted.type())) {
        if (created) {
          connection.execute(new Ddl(sql).alterColumn(parts.get(i).name(), column.type(), wanted));
        }
        parts.set(i, parts.get(i).with(wanted));
      }
    }
  }

  private final class IntoWorkTable implements Destination {
    private final @Nullable Consumer<String> onCursor;

    IntoWorkTable(@Nullable Consumer<String> onCursor) {
      this.onCursor = onCursor;
    }

    @Override
    public List<Part> parts() {
      return parts;
    }

    @Override
    public void prepare() {
      if (!created) {
        parts.forEach(part -> create(part, target, hasRandomName));
        created = true;
      }
    }

    @Override
    public boolean wantsPageEnds() {
      return onCursor != null;
    }

    @Override
    public void pageEnd(String cursor) {
      requireNonNull(onCursor).accept(cursor);
    }

    @Override
    public void write(List<RowBatch> batches, int count) {
      batches.forEach(batch -> batch.write(connection));
      nextSequence += count;
      rows += count;
      checked = false;
    }

    @Override
    public void widen(FieldDescription field, ColumnType type) {
      widenTarget.accept(target.altering(field, type));
      followTarget(field);
    }
  }

  /** What a work table holds. */
  public enum Content {
    WHOLE_ROWS,
    IDS_AND_STAMPS,
    /** Perhaps with the stamps, which are then compared but never written. */
    SOME_COLUMNS,
    // The rest hold Ids alone.
    DELETED_IDS,
    CHANGED_IDS,
    /** Ids whose absence from a query has an explanation. */
    EXPLAINED_IDS,
    /** Absent rows that Salesforce still has, outside the filter. */
    FILTERED_IDS,
    /** The parents by which the rows are read. */
    PARENT_IDS,
    /** Parents that have been deleted. */
    DELETED_PARENT_IDS
  }
}
