package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.secret.HashKey;
import io.sfmirror.target.Scrubber;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.load.ColumnJson;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.RowBatch;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import io.sfmirror.text.Hashes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Clears and hashes columns. Not every database has HMAC, so values are hashed here. */
public class JdbcScrubber implements Scrubber {
  // A value may have 131,072 characters.
  private static final int ROWS_PER_PAGE = 500;
  private static final int SHORT_ROWS_PER_PAGE = 20_000;
  private static final int LONGEST_SHORT_VALUE = 255;
  private static final int EXACT_CHARACTERS_PER_STATEMENT = 20_000;

  private final JdbcLockedTable table;
  private final RejectsTable rejects;
  private final SqlConnection connection;
  private final Sql sql;

  protected JdbcScrubber(JdbcLockedTable table) {
    this.table = table;
    this.rejects = table.rejects;
    this.connection = table.connection();
    this.sql = connection.sql();
  }

  @Override
  public boolean tableOrVersionsHoldValuesOf(String field) {
    return withVersions().stream().anyMatch(rows -> rows.holdsValuesOf(field));
  }

  /** Versions are reached even if history has been turned off since. */
  private List<ObjectTable> withVersions() {
    return Stream.<ObjectTable>concat(Stream.of(table), table.versions().stored().stream())
        .filter(ObjectTable::exists)
        .toList();
  }

  @Override
  public void removeCopies(List<String> fields) {
    table.dropWorkTables();
    rejects.rewrite(reject -> without(fields, reject));
    new RunsTable(connection).removeDatabaseErrors(table.spec().name());
  }

  /** The reason begins with the field to blame, and quotes its value. */
  private static RejectsTable.Row without(List<String> fields, RejectsTable.Row reject) {
    String reason =
        fields.stream()
            .filter(field -> reject.reason().startsWith(field + " "))
            .map(field -> field + " was not valid")
            .findFirst()
            .orElse(reject.reason());
    return new RejectsTable.Row(
        reject.id(), reason, requireNonNullElse(ColumnJson.without(fields, reject.values()), "{}"));
  }

  @Override
  public void removeExactNumbers(List<String> fields) {
    if (!fields.isEmpty()) {
      withVersions().forEach(rows -> removeExactNumbers(rows, fields));
    }
  }

  private void removeExactNumbers(ObjectTable rows, List<String> fields) {
    List<String> columns = columnsOf(rows, fields).stream().map(Column::name).toList();
    Part main = rows.layout().main();
    Column exact = main.find(Column.EXACT);
    if (exact == null || columns.isEmpty()) {
      return;
    }
    forEachPage(
        main,
        exact,
        page -> {
          List<Map.Entry<String, String>> affected =
              page.entrySet().stream()
                  .filter(
                      row -> columns.stream().anyMatch(ColumnJson.map(row.getValue())::containsKey))
                  .toList();
          for (List<Map.Entry<String, String>> batch :
              Batches.bySize(
                  affected,
                  EXACT_CHARACTERS_PER_STATEMENT,
                  row -> Ids.LENGTH + row.getValue().length())) {
            Map<String, @Nullable String> kept = new TreeMap<>();
            batch.forEach(
                row -> kept.put(row.getKey(), ColumnJson.without(columns, row.getValue())));
            Field<String> id = StateTable.text(main.id());
            connection.execute(
                DSL.update(sql.table(main.name()))
                    .set(StateTable.text(exact.name()), DSL.choose(id).mapValues(kept))
                    .where(id.in(kept.keySet())));
          }
        });
  }

  private static List<Column> columnsOf(ObjectTable rows, List<String> fields) {
    return fields.stream().flatMap(field -> rows.columnsOf(field).stream()).toList();
  }

  @Override
  public void clear(List<String> fields, Checkpoint afterwards) {
    columnsOf(table, fields).stream()
        .filter(column -> !column.nullable())
        .forEach(column -> table.apply(table.altering(column, column.type())));
    List<ObjectTable> tables = withVersions();
    table.lastWrites.beforeChange(List.of());
    connection.atomically(
        () -> {
          long cleared = 0;
          for (ObjectTable rows : tables) {
            List<String> columns = columnsOf(rows, fields).stream().map(Column::name).toList();
            for (Part part : rows.layout().parts()) {
              cleared +=
                  clear(part, columns.stream().filter(name -> part.find(name) != null).toList());
            }
          }
          if (cleared > 0) {
            table.lastWrites.afterChangeOfColumns();
          }
          table.save(afterwards);
        });
  }

  /** Returns how many rows had a value. */
  private int clear(Part part, List<String> columns) {
    if (columns.isEmpty()) {
      return 0;
    }
    Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
    columns.forEach(column -> values.put(Sql.column(column), DSL.field("NULL")));
    values.put(Sql.column(part.get(Column.SYNCED_AT).name()), Sql.timestamp(Instant.now()));
    return connection.execute(
        DSL.update(sql.table(part.name()))
            .set(values)
            .where(
                DSL.or(columns.stream().map(column -> Sql.column(column).isNotNull()).toList())));
  }

  /**
   * Each column's hashes gather in a work table, so that one transaction can put them all in place.
   */
  @Override
  public void hash(
      String field,
      Function<String, @Nullable String> hash,
      Function<String, @Nullable String> hashInVersions,
      Supplier<Checkpoint> afterwards) {
    table.lastWrites.beforeChange(List.of());
    List<String> updates = new ArrayList<>();
    for (ObjectTable rows : withVersions()) {
      for (Column column : rows.columnsOf(field)) {
        updates.addAll(
            stageHashes(rows, asText(rows, column), rows.equals(table) ? hash : hashInVersions));
      }
    }
    connection.atomically(
        () -> {
          connection.execute(updates);
          if (!updates.isEmpty()) {
            table.lastWrites.afterChangeOfColumns();
          }
          table.save(afterwards.get());
        });
    if (!updates.isEmpty()) {
      table.dropWorkTables();
    }
  }

  /** Returns the statements that put them in place. */
  private List<String> stageHashes(
      ObjectTable rows, Column column, Function<String, @Nullable String> hash) {
    Part part = rows.layout().partOf(column.name());
    Part work = workTableFor(rows, column);
    AtomicLong staged = new AtomicLong();
    forEachPage(part, column, page -> stage(work, page, hash, staged));
    if (staged.get() == 0) {
      return List.of();
    }
    connection.execute(new Ddl(sql).analyze(work));
    return part.updateStatements(sql, sql.quotedTable(work.name()), List.of(column));
  }

  private Column asText(ObjectTable rows, Column column) {
    ColumnType type = column.type();
    boolean fits =
        type.kind() == ValueKind.TEXT && type.exact() && type.size() >= HashKey.HASH_LENGTH;
    if (!fits || !column.nullable()) {
      rows.apply(rows.altering(column, fits ? type : sql.properties().widest(ValueKind.TEXT)));
    }
    return requireNonNull(rows.layout().find(column.name()));
  }

  private Part workTableFor(ObjectTable rows, Column column) {
    String unique = Hashes.hex(rows.spec().name() + "." + column.name()).substring(0, 8);
    return new Part(
        sql.names().derived(table.spec().name(), "hashes_" + unique),
        List.of(
            rows.equals(table) ? table.idColumnForJoins() : VersionsTable.keyColumn(sql),
            column.with(ColumnType.text(HashKey.HASH_LENGTH)),
            new Column(
                sql.names().of(Column.SEQUENCE), sql.properties().widest(ValueKind.INTEGER), "")));
  }

  private void stage(
      Part work,
      Map<String, String> page,
      Function<String, @Nullable String> hash,
      AtomicLong staged) {
    long before = staged.get();
    RowBatch batch = Loader.of(sql.dialect()).newBatch(work);
    page.forEach(
        (id, value) -> {
          String hashed = hash.apply(value);
          if (!value.equals(hashed)) {
            batch.add(
                new @Nullable String[] {id, hashed, Long.toString(staged.incrementAndGet())},
                new int[] {0, 1, 2});
          }
        });
    if (staged.get() > before) {
      if (before == 0) {
        WorkTable.create(work, table);
      }
      batch.write(connection);
    }
  }

  /** Hands over the column's values by key, leaving out nulls. */
  private void forEachPage(Part part, Column column, Consumer<Map<String, String>> action) {
    Field<String> id = StateTable.text(part.id());
    Field<String> value = StateTable.text(column.name());
    Condition hasValue = value.isNotNull();
    long longest =
        connection
            .numbers(
                DSL.select(DSL.max(DSL.length(value)))
                    .from(sql.table(part.name()))
                    .where(hasValue))[0];
    int rows = longest <= LONGEST_SHORT_VALUE ? SHORT_ROWS_PER_PAGE : ROWS_PER_PAGE;
    Condition rest = DSL.noCondition();
    while (true) {
      List<Map.Entry<String, String>> page =
          connection.query(
              DSL.select(id, value)
                  .from(sql.table(part.name()))
                  .where(hasValue, rest)
                  .orderBy(id)
                  .limit(DSL.inline(rows)),
              rows,
              row -> Map.entry(row.getString(1), row.getString(2)));
      if (page.isEmpty()) {
        return;
      }
      action.accept(page.stream().collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
      rest = id.gt(page.get(page.size() - 1).getKey());
    }
  }
}
