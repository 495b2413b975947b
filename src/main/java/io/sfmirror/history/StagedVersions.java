package io.sfmirror.history;

import io.sfmirror.database.LockedTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.RowConverter;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Imported versions in work tables, one for each part of the table of versions. They wait there so
 * that all of them arrive together, or none.
 */
final class StagedVersions implements AutoCloseable {
  // In a row, these follow the fields.
  private static final List<String> OWN_COLUMNS =
      List.of(
          Column.VERSION_ID,
          VersionsTable.VALID_FROM,
          VersionsTable.VALID_TO,
          VersionsTable.END_REASON,
          Column.EXACT,
          Column.SEQUENCE);

  private final LockedTable table;
  private final VersionsTable versions;
  private final SqlConnection connection;
  private final List<FieldDescription> fields;
  private final RowConverter converter;
  private final List<Part> parts = new ArrayList<>();
  // For each part, where its columns' values are in a row.
  private final List<int[]> positions = new ArrayList<>();
  private final List<RowBatch> batches = new ArrayList<>();
  private final long keyPrefix = Instant.now().toEpochMilli();
  private long count;
  private @Nullable Instant lastEnd;

  StagedVersions(LockedTable table, VersionsTable versions, List<FieldDescription> fields) {
    this.table = table;
    this.versions = versions;
    this.connection = table.connection();
    this.fields = fields;
    this.converter =
        new RowConverter(fields, versions::column, connection.sql().properties(), this::widen);
    versions.layout().parts().forEach(this::addPartFor);
    parts.forEach(part -> WorkTable.create(part, table, /* hasRandomName= */ false));
  }

  private void addPartFor(Part stored) {
    Sql sql = connection.sql();
    List<String> inRow =
        Stream.concat(
                fields.stream().map(field -> versions.column(field).name()), OWN_COLUMNS.stream())
            .toList();
    Part withSequence =
        stored.with(sql.newColumn(sql.names().of(Column.SEQUENCE), ValueKind.INTEGER));
    int[] present =
        IntStream.range(0, inRow.size())
            .filter(i -> withSequence.find(inRow.get(i)) != null)
            .toArray();
    List<Column> columns =
        IntStream.of(present)
            .mapToObj(i -> withSequence.get(inRow.get(i)))
            .map(
                column ->
                    column.is(Column.VERSION_ID)
                        ? Part.versionKey(sql)
                        : column.with(column.type()))
            .toList();
    parts.add(
        new Part(sql.names().derived(table.spec().name(), "import" + (parts.size() + 1)), columns));
    positions.add(present);
  }

  /** {@code values} are the version's, once the privacy rules have been applied. */
  void add(ImportedVersion version, @Nullable String[] values) {
    @Nullable String[] row = new String[fields.size() + OWN_COLUMNS.size()];
    String exact;
    try {
      exact = converter.convertRow(values, row);
    } catch (RowConverter.Unstorable e) {
      throw new IllegalStateException(
          "OtherHistory passes on only values of their fields' types", e);
    }
    count++;
    @Nullable String[] own = {
      keyPrefix + "-" + values[0] + "-" + count,
      Values.of(version.from()),
      Values.of(version.to()),
      version.reason().stored(),
      exact,
      Long.toString(count)
    };
    System.arraycopy(own, 0, row, fields.size(), own.length);
    if (batches.isEmpty()) {
      parts.forEach(part -> batches.add(table.newBatch(part)));
    }
    for (int i = 0; i < batches.size(); i++) {
      batches.get(i).add(row, positions.get(i));
    }
    if (batches.stream()
        .anyMatch(batch -> batch.isFull(connection.batchBytes() / batches.size()))) {
      flush();
    }
    lastEnd = lastEnd == null || version.to().isAfter(lastEnd) ? version.to() : lastEnd;
  }

  private void flush() {
    batches.forEach(RowBatch::end);
    batches.forEach(batch -> batch.write(connection));
    batches.clear();
  }

  /** An old value may be longer than its field allows today. */
  private void widen(int field, ColumnType type) {
    flush();
    Column before = versions.column(fields.get(field));
    int index = versions.layout().parts().indexOf(versions.layout().partOf(before.name()));
    versions.apply(versions.altering(fields.get(field), type));
    connection.execute(
        new Ddl(connection.sql())
            .alterColumn(parts.get(index).name(), before.type(), before.with(type)));
    parts.set(index, parts.get(index).with(before.with(type)));
  }

  long count() {
    return count;
  }

  /** Null if there are none. */
  @Nullable Instant lastEnd() {
    return lastEnd;
  }

  /** Adds them to the table of versions. */
  void commit() {
    flush();
    if (count > 0) {
      connection.atomically(() -> IntStream.range(0, parts.size()).forEach(this::insert));
    }
  }

  private void insert(int index) {
    Sql sql = connection.sql();
    Part stored = versions.layout().parts().get(index);
    Map<Field<?>, Field<?>> values = new LinkedHashMap<>();
    parts.get(index).columns().stream()
        .filter(column -> !column.is(Column.SEQUENCE))
        .forEach(
            column ->
                values.put(
                    Sql.column(stored.get(column.name()).name()), Sql.column(column.name())));
    values.put(Sql.column(stored.get(Column.SYNCED_AT).name()), sql.timestamp(Instant.now()));
    connection.execute(
        sql.text(
            DSL.insertInto(sql.table(stored.name()), values.keySet())
                .select(DSL.select(values.values()).from(sql.table(parts.get(index).name())))));
  }

  @Override
  public void close() {
    if (connection.isUsable()) {
      new OwnedTables(connection).drop(parts.stream().map(Part::name).toList(), name -> true);
    }
  }
}
