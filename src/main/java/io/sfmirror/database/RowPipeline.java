package io.sfmirror.database;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Streams an extract into tables. A thread of its own downloads, parses and encodes batches, while
 * the caller's thread, which owns the connection, writes them. Few batches wait in between.
 */
final class RowPipeline {
  private static final int WAITING_BATCHES = 2;
  private static final List<String> OWN_COLUMNS =
      List.of(Column.SEQUENCE, Column.SYNCED_AT, Column.DELETED_AT, Column.EXACT);

  /** Where rows go. Its methods run on the caller's thread. */
  interface Destination {
    List<Part> parts();

    void write(List<Batch> batches, int rows);

    void widen(FieldDescription field, Storage storage);

    default boolean wantsPageEnds() {
      return false;
    }

    default void pageEnd(String cursor) {}
  }

  private final DatabaseSession session;
  private final Intake intake;
  private final Destination destination;
  private final List<FieldDescription> fields;
  private final BlockingQueue<Runnable> steps = new ArrayBlockingQueue<>(WAITING_BATCHES);
  private boolean finished;

  RowPipeline(
      DatabaseSession session,
      Intake intake,
      List<FieldDescription> fields,
      Destination destination) {
    this.session = session;
    this.intake = intake;
    this.fields = fields;
    this.destination = destination;
  }

  /**
   * Returns the number of rows that Salesforce delivered. Rows of the recycle bin load only on
   * request.
   */
  long run(Consumer<RowSink> source, boolean keepDeleted, long firstSequence) {
    Encoder encoder = new Encoder(keepDeleted, firstSequence);
    Thread producer =
        Threads.daemon("read-" + intake.table().spec().name(), () -> produce(source, encoder));
    producer.start();
    try {
      while (!finished) {
        steps.take().run();
      }
    } catch (InterruptedException e) {
      throw Failure.stopped();
    } finally {
      producer.interrupt();
    }
    encoder.converter.warnings().forEach(intake.warnings());
    return encoder.delivered;
  }

  private void produce(Consumer<RowSink> source, Encoder encoder) {
    Runnable last;
    try {
      source.accept(encoder);
      encoder.flush();
      last = () -> finished = true;
    } catch (RuntimeException | Error failure) {
      last =
          () -> {
            throw Failure.of(failure);
          };
    }
    try {
      steps.put(last);
    } catch (InterruptedException e) {
      // The caller has already given up.
      Thread.currentThread().interrupt();
    }
  }

  private void send(Runnable step) {
    try {
      steps.put(step);
    } catch (InterruptedException e) {
      throw Failure.stopped();
    }
  }

  /**
   * The producing side. It keeps its own copy of the columns, as it runs ahead of their changes.
   */
  private final class Encoder implements RowSink {
    private final List<Part> parts = new ArrayList<>(destination.parts());
    private final List<int[]> positions = new ArrayList<>();
    private final RowConverter converter;
    private final boolean keepDeleted;
    private final TableSpec spec = intake.table().spec();
    private final int isDeleted = indexOf(field -> field.is(TableSpec.IS_DELETED));
    private final int version = indexOf(field -> field.equals(spec.version()));
    private final int own = fields.size();
    private final int limit = session.batchBytes() / parts.size();
    private final @Nullable String[] values = new String[own + OWN_COLUMNS.size()];
    private List<Batch> batches = List.of();
    private List<Rejects.Row> rejected = new ArrayList<>();
    private long rejectedBytes;
    private int rows;
    private long sequence;
    private long delivered;
    private long reported;

    Encoder(boolean keepDeleted, long firstSequence) {
      this.keepDeleted = keepDeleted;
      this.sequence = firstSequence;
      this.converter =
          new RowConverter(fields, intake.table()::column, session.sql().types(), this::widen);
      List<String> slots =
          Stream.concat(
                  fields.stream().map(field -> intake.table().column(field).name()),
                  OWN_COLUMNS.stream())
              .map(name -> name.toLowerCase(Locale.ROOT))
              .toList();
      for (Part part : parts) {
        positions.add(
            part.columns().stream()
                .mapToInt(column -> slots.indexOf(column.name().toLowerCase(Locale.ROOT)))
                .toArray());
      }
    }

    private int indexOf(Predicate<FieldDescription> test) {
      return IntStream.range(0, fields.size())
          .filter(i -> test.test(fields.get(i)))
          .findFirst()
          .orElse(-1);
    }

    @Override
    public void row(@Nullable String[] raw) {
      String id = Ids.require(intake.object(), raw[0]);
      boolean deleted = isDeleted >= 0 && "true".equals(raw[isDeleted]);
      delivered++;
      if (deleted && !keepDeleted) {
        return;
      }
      try {
        values[own + 3] = converter.convert(raw, values);
      } catch (RowConverter.Unstorable e) {
        if (!deleted) {
          reject(id, raw, e);
          return;
        }
        if (spec.deletes() == DeleteMode.FLAG) {
          // The delete log, or the next reconcile, flags the version that the table has.
          return;
        }
        // Its values no longer matter; that it is gone does.
        Arrays.fill(values, 1, own, null);
      }
      add(deleted);
    }

    private void add(boolean deleted) {
      if (rows == 0) {
        batches =
            parts.stream()
                .map(part -> session.sql().dialect().batch(part.name(), part.columns()))
                .toList();
        values[own + 1] = Values.of(Instant.now());
      }
      values[own] = Long.toString(sequence++);
      values[own + 2] =
          !deleted
              ? null
              : version >= 0 && values[version] != null ? values[version] : values[own + 1];
      boolean full = false;
      for (int i = 0; i < batches.size(); i++) {
        batches.get(i).add(values, positions.get(i));
        full |= batches.get(i).isFull(limit);
      }
      rows++;
      if (full) {
        flush();
      }
    }

    private void reject(String id, @Nullable String[] raw, RowConverter.Unstorable reason) {
      Map<String, @Nullable String> named = new LinkedHashMap<>();
      for (int i = 0; i < raw.length; i++) {
        named.put(fields.get(i).name(), "".equals(raw[i]) ? null : raw[i]);
      }
      Rejects.Row row =
          new Rejects.Row(id, requireNonNull(reason.getMessage()), ColumnJson.text(named));
      rejected.add(row);
      rejectedBytes += 4L * row.values().length();
      if (rejectedBytes >= session.batchBytes()) {
        flush();
      }
    }

    private void widen(int index, Storage storage) {
      flush();
      FieldDescription field = fields.get(index);
      for (int i = 0; i < parts.size(); i++) {
        for (int column = 0; column < positions.get(i).length; column++) {
          if (positions.get(i)[column] == index) {
            parts.set(i, parts.get(i).with(parts.get(i).columns().get(column).with(storage)));
          }
        }
      }
      send(() -> destination.widen(field, storage));
    }

    @Override
    public void pageEnd(String cursor) {
      if (destination.wantsPageEnds()) {
        flush();
        send(() -> destination.pageEnd(cursor));
      }
    }

    void flush() {
      List<Batch> full = batches;
      List<Rejects.Row> unstorable = rejected;
      int count = rows;
      long progress = delivered - reported;
      batches = List.of();
      rejected = new ArrayList<>();
      rejectedBytes = 0;
      rows = 0;
      reported = delivered;
      send(
          () -> {
            if (count > 0) {
              destination.write(full, count);
            }
            intake.rejects().add(unstorable);
            intake.progress().accept(progress);
          });
    }
  }
}
