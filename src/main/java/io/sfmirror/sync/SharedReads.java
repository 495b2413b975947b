package io.sfmirror.sync;

import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Small reads that several objects of a run need. The first to ask makes the calls, and the others
 * wait for its answer. A failure is shared too, with its retries spent.
 */
public final class SharedReads {

  /** A change of parents reaches more rows than are followed one by one. */
  public static final class TooManyRows extends RuntimeException {}

  /** The answers are held in memory. */
  public static final int MOST_ROWS = 20_000;

  private record Answer(List<@Nullable String[]> rows, boolean isTooLarge, boolean isShort) {}

  private record Log(String object, Instant since) {}

  private final Map<List<String>, FutureTask<Answer>> answers = new ConcurrentHashMap<>();
  private final Map<Log, FutureTask<Set<String>>> logs = new ConcurrentHashMap<>();

  /**
   * Throws {@link TooManyRows}, or {@link NotReplicable} if Salesforce refuses the queries twice.
   */
  public List<@Nullable String[]> rows(List<Query> queries, Source source) {
    Answer answer =
        once(
            answers,
            queries.stream().map(Query::soql).toList(),
            () -> readOrAskAgain(queries, source));
    if (answer.isTooLarge) {
      throw new TooManyRows();
    }
    if (answer.isShort) {
      source.extractor().noteShortRead(1);
    }
    return answer.rows;
  }

  private static Answer readOrAskAgain(List<Query> queries, Source source) {
    for (boolean refusedBefore = false; ; refusedBefore = true) {
      try {
        return read(queries, source);
      } catch (SalesforceFailure e) {
        if (!e.mayMeanObjectIsUnreadable()) {
          throw e;
        }
        if (refusedBefore) {
          throw e.asRefusalOf(queries.get(0).name());
        }
      }
    }
  }

  private static Answer read(List<Query> queries, Source source) {
    List<@Nullable String[]> rows = new ArrayList<>();
    AtomicBoolean fits = new AtomicBoolean();
    boolean isComplete =
        source.deliversAll(
            () -> fits.set(source.extractor().readAtMost(MOST_ROWS, queries, rows::add)));
    return new Answer(fits.get() ? rows : List.of(), !fits.get(), !isComplete);
  }

  /** Throws {@link TooManyRows}. */
  public Set<String> deletedIds(String object, Instant since, Source source) {
    Set<String> ids =
        once(logs, new Log(object, since), () -> source.deletedIds(object, since, MOST_ROWS + 1));
    if (ids.size() > MOST_ROWS) {
      throw new TooManyRows();
    }
    return ids;
  }

  private static <K, T> T once(Map<K, FutureTask<T>> tasks, K key, Callable<T> work) {
    FutureTask<T> task = tasks.computeIfAbsent(key, absent -> new FutureTask<>(work));
    task.run();
    return Threads.await(task);
  }
}
