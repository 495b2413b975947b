package io.sfmirror.target.jdbc.load;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.RowSink;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.SchemaChange;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.Layout;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.OwnedTables.Role;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.WideTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.sql.Values;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Rows staged beside the target, split into the same parts. The tables are created with the first
 * row, so a read without rows costs no DDL.
 */
public final class WorkTable implements StagedRows {
  private final ObjectTable target;
  private final SqlConnection connection;
  private final Sql sql;
  private final RowPipeline pipeline;
  private final Supplier<Loader> loaders;
  private final Consumer<SchemaChange> widenTarget;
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
      ObjectTable target,
      RowPipeline pipeline,
      Supplier<Loader> loaders,
      Consumer<SchemaChange> widenTarget,
      String name,
      Content content,
      List<FieldDescription> fields) {
    this.target = target;
    this.connection = target.connection();
    this.sql = connection.sql();
    this.pipeline = pipeline;
    this.loaders = loaders;
    this.widenTarget = widenTarget;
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
      // This drops what the catalog said of the target's column, such as NOT NULL.
      return column.with(column.type());
    }
    boolean asDecimal = kind.isNumber() && sql.properties().stagesDecimals();
    return column.with(sql.properties().widest(asDecimal ? ValueKind.DECIMAL : kind));
  }

  private Column own(String column, ValueKind kind) {
    Column existing = target.layout().find(column);
    return new Column(
        existing == null ? sql.names().of(column) : existing.name(),
        sql.properties().widest(kind),
        "");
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

  @Override
  public void load(Consumer<RowSink> source) {
    // Another work table may have widened a column since.
    fields.stream().skip(1).forEach(this::followTarget);
    try (Loader loader = loaders.get()) {
      delivered +=
          pipeline.run(
              source,
              fields,
              new IntoWorkTable(loader),
              target.spec().deletes().appliesDeletes(),
              nextSequence);
      loader.finish(connection);
    }
  }

  @Override
  public void add(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    Loader loader = Loader.of(sql.dialect());
    RowBatch batch = loader.newBatch(parts.get(0));
    long sequence = nextSequence;
    for (String id : ids) {
      // The columns are the Id, _exact, _deleted_at and _seq.
      batch.add(
          new @Nullable String[] {id, null, null, Long.toString(sequence++)},
          new int[] {0, 1, 2, 3});
    }
    new IntoWorkTable(loader).write(List.of(batch), ids.size());
  }

  private void create() {
    parts.forEach(part -> create(part, target));
    created = true;
  }

  /** Creates one real work table for the target, and lists it as ours. */
  public static void create(Part part, ObjectTable target) {
    SqlConnection connection = target.connection();
    OwnedTables owned = new OwnedTables(connection);
    owned.requireFreeForWork(part.name());
    owned.add(part.name(), Role.WORK, target.spec().name());
    connection.execute(new Ddl(connection.sql()).dropTable(part.name()));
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

  @Override
  public SqlIdSet checkedIds() {
    if (!checked) {
      checkAndDeduplicate();
      checked = true;
    }
    return created ? parts.get(0).ids(connection) : SqlIdSet.none(connection);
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
          sql.render(
              Template.KEEP_NEWEST,
              Map.of(
                  "table",
                  sql.quotedTable(main.name()),
                  "id",
                  sql.quote(main.id()),
                  "sequence",
                  sql.quote(sequence),
                  "stamp",
                  stamp)));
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

  @Override
  public long erasedRows() {
    return pipeline.erasedRows();
  }

  /** The rows that came from the recycle bin. */
  public SqlIdSet deleted() {
    return checkedIds()
        .where(row -> Sql.column(row, parts.get(0).get(Column.DELETED_AT).name()).isNotNull());
  }

  @Override
  public void discardDeleted(IdSet ids) {
    remove(deleted().in(ids));
  }

  /** The rows that did not come from the recycle bin. */
  public SqlIdSet live() {
    return checkedIds()
        .where(row -> Sql.column(row, parts.get(0).get(Column.DELETED_AT).name()).isNull());
  }

  @Override
  public SqlIdSet since(FieldDescription field, Instant time) {
    Column column = target.column(field);
    Field<Object> literal =
        column.type().kind().isText() ? DSL.inline((Object) Values.of(time)) : Sql.timestamp(time);
    return checkedIds().where(row -> Sql.column(row, column.name()).ge(literal));
  }

  public @Nullable Watermark max(FieldDescription field) {
    return created ? parts.get(0).max(connection, field, target.column(field)) : null;
  }

  /** Returns how many rows went. The set must not depend on any part but the first. */
  public long remove(SqlIdSet unwanted) {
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
        connection.execute(
            created
                ? new Ddl(sql).alterColumn(parts.get(i).name(), column.type(), wanted)
                : List.of());
        parts.set(i, parts.get(i).with(wanted));
      }
    }
  }

  private final class IntoWorkTable implements Destination {
    private final Loader loader;

    IntoWorkTable(Loader loader) {
      this.loader = loader;
    }

    @Override
    public Loader loader() {
      return loader;
    }

    @Override
    public List<Part> parts() {
      return parts;
    }

    @Override
    public void write(List<RowBatch> batches, int count) {
      if (!created) {
        create();
      }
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
}
