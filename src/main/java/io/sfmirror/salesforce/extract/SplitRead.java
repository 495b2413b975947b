package io.sfmirror.salesforce.extract;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.RawRows;
import io.sfmirror.rows.RowSink;
import io.sfmirror.soql.Query;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A read that is split into ranges of Ids, each with a cursor of its own. It passes the rows of
 * ranges that are read side by side to one sink, one thread at a time, and gives that sink a cursor
 * for the whole read.
 *
 * <p>That cursor lists each range's own, and between two of them the Id at which the first ends,
 * all separated by tabs: {@code cursor1 TAB lastIdOfRange1 TAB cursor2}. So for a read that is not
 * split, it is simply the one range's cursor.
 */
final class SplitRead {
  private static final String SEPARATOR = "\t";

  private final List<String> bounds;
  private final List<Range> ranges = new ArrayList<>();
  private final RowSink sink;
  private final ReentrantLock lock = new ReentrantLock();
  // Once the sink has failed, the cursors no longer say which rows it has.
  private @Nullable RuntimeException failureOfSink;

  private SplitRead(Query query, List<String> bounds, List<String> cursors, RowSink sink) {
    this.bounds = bounds;
    this.sink = sink;
    for (int i = 0; i < cursors.size(); i++) {
      String after = i == 0 ? query.afterId() : bounds.get(i - 1);
      String upTo = i == bounds.size() ? query.upToId() : bounds.get(i);
      ranges.add(new Range(query.between(after, upTo), cursors.get(i)));
    }
  }

  /** The bounds are the last Id of each range but the last. */
  static SplitRead starting(Query query, List<String> bounds, RowSink sink) {
    return new SplitRead(query, bounds, Collections.nCopies(bounds.size() + 1, ""), sink);
  }

  static SplitRead resuming(Query query, String cursor, RowSink sink) {
    return new SplitRead(query, everyOtherItem(cursor, 1), everyOtherItem(cursor, 0), sink);
  }

  private static List<String> everyOtherItem(String cursor, int first) {
    String[] items = cursor.split(SEPARATOR, -1);
    return IntStream.iterate(first, i -> i < items.length, i -> i + 2)
        .mapToObj(i -> items[i])
        .toList();
  }

  /** The Bulk jobs that a whole read's cursor names. */
  static List<JobPosition> jobsIn(String cursor) {
    return everyOtherItem(cursor, 0).stream()
        .flatMap(own -> JobPosition.parse(own).stream())
        .toList();
  }

  List<Range> ranges() {
    return ranges;
  }

  List<JobPosition> jobs() {
    return jobsIn(cursor());
  }

  private String cursor() {
    StringBuilder whole = new StringBuilder(ranges.get(0).cursor);
    for (int i = 0; i < bounds.size(); i++) {
      whole.append(SEPARATOR).append(bounds.get(i));
      whole.append(SEPARATOR).append(ranges.get(i + 1).cursor);
    }
    return whole.toString();
  }

  /** Tells the sink from where the read can go on, unless no row is left. */
  void markPosition() {
    useSink(
        () -> {
          if (!ranges.stream().allMatch(Range::hasEnded)) {
            sink.pageEnd(cursor());
          }
        });
  }

  /** After one failure, every further use throws the same. */
  private void useSink(Runnable use) {
    whileSinkIsIdle(
        () -> {
          if (failureOfSink != null) {
            throw failureOfSink;
          }
          try {
            use.run();
          } catch (RuntimeException | Error e) {
            failureOfSink = e instanceof RuntimeException unchecked ? unchecked : Failure.of(e);
            throw e;
          }
        });
  }

  /** Waits until no other thread uses the sink, and keeps them out during the action. */
  void whileSinkIsIdle(Runnable action) {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /**
   * One of the ranges. As a sink it takes rows one by one, and so only while no other range is
   * being read.
   */
  final class Range implements RowSink {
    private final Query query;
    private volatile String cursor;

    private Range(Query query, String cursor) {
      this.query = query;
      this.cursor = cursor;
    }

    Query query() {
      return query;
    }

    String cursor() {
      return cursor;
    }

    Optional<JobPosition> job() {
      return JobPosition.parse(cursor);
    }

    boolean hasEnded() {
      return cursor.equals(END) || job().filter(JobPosition::hasEnded).isPresent();
    }

    /** For a step that brings no rows, and need not be stored at once. */
    void moveTo(String next) {
      cursor = next;
    }

    void markPosition() {
      SplitRead.this.markPosition();
    }

    /** Passes rows on, and moves the cursor past them, with no other range's rows in between. */
    void deliver(RawRows rows, JobPosition afterThem) {
      useSink(
          () -> {
            sink.rows(rows);
            cursor = afterThem.cursor();
          });
    }

    @Override
    public void row(@Nullable String[] values) {
      sink.row(values);
    }

    @Override
    public void pageEnd(String next) {
      cursor = next;
      markPosition();
    }

    @Override
    public void jobAdvanced() {
      sink.jobAdvanced();
    }
  }
}
