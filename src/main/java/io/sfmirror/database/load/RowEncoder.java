package io.sfmirror.database.load;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.Values;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RawRows;
import io.sfmirror.rows.RowSink;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns Salesforce's rows into batches for the database. It runs on the reading thread, ahead of
 * the writes, so it keeps its own copy of the columns.
 */
final class RowEncoder implements RowSink {
  // In an encoded row, these follow the fields. The columns that features add come last, and stay
  // null.
  private static final List<String> OWN_COLUMNS =
      List.of(Column.SEQUENCE, Column.SYNCED_AT, Column.DELETED_AT, Column.EXACT);

  private static final int REJECTS_PER_WRITE = 100;

  private final TableSpec spec;
  private final Loader loader;
  private final List<FieldDescription> fields;
  private final Destination destination;
  private final RejectsTable rejects;
  // Leaves a step to the thread that owns the connection.
  private final Consumer<Runnable> handOver;
  private final boolean keepDeleted;
  private final RowConverter converter;
  private final List<Part> parts;
  private final PacketLimit packet;
  private final int batchBytes;

  // How many values an encoded row has, and for each part, where its columns are among them.
  private final int width;
  private final List<int[]> positions = new ArrayList<>();
  // For each EncodedRow in turn.
  private final int[] starts;
  private final int[] lengths;
  // Only work tables number their rows.
  private final boolean isNumbered;
  private final int isDeletedIndex;
  private final int editStampIndex;
  private final int sequenceIndex;
  private final int syncedAtIndex;
  private final int deletedAtIndex;
  private final int exactIndex;

  private List<RowBatch> batches = List.of();
  private int batchRows;
  private String syncedAt = "";
  private final List<RejectsTable.Row> rejected = new ArrayList<>();
  private long rejectedLength;
  private final long firstSequence;
  private long sequence;
  private long delivered;

  RowEncoder(
      RowsTable table,
      List<FieldDescription> fields,
      Destination destination,
      Loader loader,
      RejectsTable rejects,
      Consumer<Runnable> handOver,
      boolean keepDeleted,
      long firstSequence) {
    Sql sql = table.connection().sql();
    this.spec = table.spec();
    this.loader = loader;
    this.fields = fields;
    this.destination = destination;
    this.rejects = rejects;
    this.handOver = handOver;
    this.keepDeleted = keepDeleted;
    this.firstSequence = firstSequence;
    this.sequence = firstSequence;
    this.converter = new RowConverter(fields, table::column, sql.properties(), this::widen);
    this.parts = new ArrayList<>(destination.parts());
    this.packet = new PacketLimit(sql.dialect().largestPacket());
    this.batchBytes =
        Math.min(
            table.connection().batchBytes() / parts.size(), loader.largestBatch(packet.limit()));

    List<String> slots =
        Stream.of(
                fields.stream().map(field -> table.column(field).name()),
                OWN_COLUMNS.stream(),
                table.addedColumns().stream())
            .flatMap(names -> names)
            .map(name -> name.toLowerCase(Locale.ROOT))
            .toList();
    for (Part part : parts) {
      positions.add(
          part.columns().stream()
              .mapToInt(column -> slots.indexOf(column.name().toLowerCase(Locale.ROOT)))
              .toArray());
    }
    this.width = slots.size();
    this.starts = new int[width];
    this.lengths = new int[width];
    this.isDeletedIndex =
        IntStream.range(0, fields.size())
            .filter(i -> fields.get(i).is(TableSpec.IS_DELETED))
            .findFirst()
            .orElse(-1);
    FieldDescription editStamp = spec.changeFields().editStamp();
    this.editStampIndex = editStamp == null ? -1 : fields.indexOf(editStamp);
    this.isNumbered = parts.stream().anyMatch(part -> part.find(Column.SEQUENCE) != null);
    this.sequenceIndex = slots.indexOf(Column.SEQUENCE);
    this.syncedAtIndex = slots.indexOf(Column.SYNCED_AT);
    this.deletedAtIndex = slots.indexOf(Column.DELETED_AT);
    this.exactIndex = slots.indexOf(Column.EXACT);
  }

  long delivered() {
    return delivered;
  }

  List<String> warnings() {
    return converter.warnings();
  }

  @Override
  public void row(@Nullable String[] raw) {
    String id = Ids.require(spec.object(), raw[0]);
    boolean deleted = isDeletedIndex >= 0 && "true".equals(raw[isDeletedIndex]);
    delivered++;
    if (deleted && !keepDeleted) {
      return;
    }
    // A new array for each row is quicker than reusing one, which the collector would have to
    // track.
    @Nullable String[] values = new String[width];
    try {
      values[exactIndex] = converter.convertRow(raw, values);
      makeRoomIfLarge(values);
    } catch (RowConverter.Unstorable e) {
      if (!deleted) {
        reject(id, raw, e);
        return;
      }
      if (spec.deletes().flagsRows()) {
        // The delete log, or the next reconcile, flags the version that the table has.
        return;
      }
      // The row is about to be removed, so only its Id matters.
      Arrays.fill(values, 1, fields.size(), null);
    }
    beginRow(values, deleted);
    for (int i = 0; i < batches.size(); i++) {
      batches.get(i).add(values, positions.get(i));
    }
    endRow();
  }

  /** Rows that are out of the ordinary go one by one through {@link #row}. */
  @Override
  public void rows(RawRows raw) {
    boolean mayBeLarge = packet.mayBeLarge(raw, width);
    for (int i = 0; i < raw.size(); i++) {
      boolean isLive = isDeletedIndex < 0 || Boolean.FALSE.equals(raw.bool(i, isDeletedIndex));
      if (mayBeLarge || !isLive || !addIfStorable(raw, i)) {
        row(raw.row(i));
      }
    }
  }

  private boolean addIfStorable(RawRows raw, int index) {
    EncodedRow row = new EncodedRow(raw.bytes(), starts, lengths);
    row.values[0] = Ids.require(spec.object(), raw.text(index, 0));
    try {
      row.values[exactIndex] = converter.convertRow(raw, index, row);
    } catch (RowConverter.Unstorable e) {
      return false;
    }

    delivered++;
    beginRow(row.values, /* deleted= */ false);
    for (int i = 0; i < batches.size(); i++) {
      batches.get(i).add(row, positions.get(i));
    }
    endRow();
    return true;
  }

  private void makeRoomIfLarge(@Nullable String[] values) throws RowConverter.Unstorable {
    if (packet.isLarge(values)) {
      for (int i = 0; i < parts.size(); i++) {
        Optional<String> refusal =
            loader.refusal(parts.get(i), RowBatch.pick(values, positions.get(i)), packet.limit());
        if (refusal.isPresent()) {
          throw new RowConverter.Unstorable(refusal.get());
        }
      }
      flush();
    }
  }

  /** Begins a batch if there is none, and fills in sfmirror's own columns. */
  private void beginRow(@Nullable String[] values, boolean deleted) {
    if (batchRows == 0) {
      beginBatches();
    }
    values[syncedAtIndex] = syncedAt;
    values[sequenceIndex] = isNumbered ? Long.toString(sequence) : null;
    sequence++;
    if (deleted) {
      // A delete is the row's last change, so its stamp says when that was.
      String stamp = editStampIndex < 0 ? null : values[editStampIndex];
      // In another tool's text column, the stamp is still spelled as Salesforce spells it.
      String time =
          stamp != null && stamp.endsWith("Z") ? Values.temporal(ValueKind.DATETIME, stamp) : stamp;
      values[deletedAtIndex] = requireNonNullElse(time, syncedAt);
    }
  }

  private void beginBatches() {
    if (sequence == firstSequence) {
      FutureTask<Boolean> prepared = new FutureTask<>(destination::prepare, true);
      handOver.accept(prepared);
      Threads.await(prepared);
    }
    batches = parts.stream().map(loader::newBatch).toList();
    syncedAt = Values.of(Instant.now());
  }

  private void endRow() {
    batchRows++;
    for (RowBatch batch : batches) {
      if (batch.isFull(batchBytes)) {
        flush();
        return;
      }
    }
  }

  private void reject(String id, @Nullable String[] row, RowConverter.Unstorable reason) {
    @Nullable String[] raw = packet.forRejects(row);
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    for (int i = 0; i < raw.length; i++) {
      named.put(fields.get(i).name(), "".equals(raw[i]) ? null : raw[i]);
    }
    String json = ColumnJson.text(named);
    rejected.add(new RejectsTable.Row(id, requireNonNull(reason.getMessage()), json));
    rejectedLength += json.length();
    if (rejected.size() == REJECTS_PER_WRITE || rejectedLength >= batchBytes) {
      flushRejects();
    }
  }

  private void flushRejects() {
    if (!rejected.isEmpty()) {
      List<RejectsTable.Row> rows = List.copyOf(rejected);
      handOver.accept(() -> rejects.add(rows));
      rejected.clear();
      rejectedLength = 0;
    }
  }

  /**
   * The rows so far were encoded for the old type, so they are written before the column changes.
   */
  private void widen(int field, ColumnType type) {
    flush();
    for (int i = 0; i < parts.size(); i++) {
      for (int column = 0; column < positions.get(i).length; column++) {
        if (positions.get(i)[column] == field) {
          parts.set(i, parts.get(i).with(parts.get(i).columns().get(column).with(type)));
        }
      }
    }
    handOver.accept(() -> destination.widen(fields.get(field), type));
  }

  @Override
  public void pageEnd(String cursor) {
    if (destination.wantsPageEnds()) {
      flush();
      handOver.accept(() -> destination.pageEnd(cursor));
    }
  }

  void flush() {
    flushRejects();
    List<RowBatch> full = batches;
    int rows = batchRows;
    if (rows > 0) {
      full.forEach(RowBatch::end);
      handOver.accept(() -> destination.write(full, rows));
    }
    batches = List.of();
    batchRows = 0;
  }
}
