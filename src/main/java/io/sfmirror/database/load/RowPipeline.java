package io.sfmirror.database.load;

import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.rows.RowSink;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * Streams rows from Salesforce into tables. A thread of its own downloads, parses and encodes them,
 * while the caller's thread, which owns the connection, writes them. A short queue joins the two,
 * so that both are busy and memory stays bounded.
 */
public final class RowPipeline {
  private static final int WAITING_STEPS = 2;
  private static final Duration READER_GRACE = Duration.ofSeconds(2);

  private final RowsTable table;
  private final RejectsTable rejects;
  private final RowGate gate;
  private final boolean onlyCompares;
  private final Consumer<String> warnings;
  private final Set<String> leftOut = new HashSet<>();

  /** {@code onlyCompares} says that no row is to reach the table. */
  public RowPipeline(
      RowsTable table,
      RejectsTable rejects,
      RowGate gate,
      boolean onlyCompares,
      Consumer<String> warnings) {
    this.table = table;
    this.rejects = rejects;
    this.gate = gate;
    this.onlyCompares = onlyCompares;
    this.warnings = warnings;
  }

  /**
   * Returns the number of rows that the source delivered.
   *
   * @param keepDeleted whether rows of the recycle bin are loaded too
   * @param firstSequence the number of the first row; it tells later which of two copies came last
   */
  public long run(
      Consumer<RowSink> source,
      List<FieldDescription> fields,
      Destination destination,
      Loader loader,
      boolean keepDeleted,
      long firstSequence) {
    BlockingQueue<Runnable> steps = new ArrayBlockingQueue<>(WAITING_STEPS);
    Runnable end = () -> {};
    RowEncoder encoder =
        new RowEncoder(
            table,
            fields,
            destination,
            loader,
            rejects,
            step -> put(steps, step),
            keepDeleted,
            firstSequence);

    RowGate.Passage passage = gate.open(fields, encoder, onlyCompares);
    FutureTask<Long> reading =
        new FutureTask<>(
            () -> {
              try {
                source.accept(passage.sink());
                encoder.flush();
                return encoder.delivered();
              } finally {
                put(steps, end);
              }
            });
    Thread reader = Threads.daemon("read-" + table.spec().name(), reading);
    reader.start();
    try {
      for (Runnable step = steps.take(); !step.equals(end); step = steps.take()) {
        step.run();
      }
      long delivered = Threads.await(reading);
      encoder.warnings().forEach(warnings);
      leftOut.addAll(passage.finish().get());
      return delivered;
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    } finally {
      reading.cancel(true);
      // A reader that is stopped aborts its Bulk job, and the process must not end before that.
      Threads.awaitCleanUp(reader, READER_GRACE);
    }
  }

  /** How many erased records have arrived so far. */
  long erasedRows() {
    return leftOut.size();
  }

  private static void put(BlockingQueue<Runnable> steps, Runnable step) {
    try {
      steps.put(step);
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
  }
}
