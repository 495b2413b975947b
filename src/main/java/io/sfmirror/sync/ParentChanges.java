package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Times;
import io.sfmirror.objects.Parent;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What has changed in the objects that formulas read. All objects of a run share it, so Salesforce
 * is asked about a parent once, however many of them read it.
 */
public final class ParentChanges {
  /** These sets are held in memory. Beyond this size, refreshing all formulas takes their place. */
  static final int MOST_IDS = 20_000;

  /**
   * Rows of a parent.
   *
   * @param changed edited, deleted or undeleted
   */
  record Rows(Set<String> changed, Set<String> deleted) {
    static final Rows NONE = new Rows(Set.of(), Set.of());
  }

  private record Watch(Instant since, Probe probe) {}

  /** The rows with a new stamp, by Id, and those that were deleted. */
  private record Window(Map<String, Instant> stamps, Set<String> deleted) {
    Rows since(Instant time) {
      Set<String> changed = new TreeSet<>(deleted);
      stamps.forEach(
          (id, stamp) -> {
            if (stamp.getEpochSecond() >= time.getEpochSecond()) {
              changed.add(id);
            }
          });
      return new Rows(changed, deleted);
    }
  }

  // Filled before any object's work begins.
  private final Map<Parent, Watch> watches = new HashMap<>();
  // By query. An empty answer means too many rows. A failure is shared too, with its retries spent.
  private final Map<List<Query>, FutureTask<Optional<Window>>> windows = new ConcurrentHashMap<>();
  private final Map<List<Query>, FutureTask<Optional<Set<String>>>> children =
      new ConcurrentHashMap<>();

  /**
   * Returns the probes to send along with those of the look-aheads: one for each parent, from the
   * earliest time that any child needs. A parent that is replicated mostly has that probe already.
   */
  public List<Probe> probesFor(Collection<Lookahead> lookaheads) {
    Map<Parent, Instant> earliest = new LinkedHashMap<>();
    for (Lookahead child : lookaheads) {
      child
          .plan()
          .find(Read.ChangedParents.class)
          .ifPresent(
              read ->
                  Parent.allOf(child.plan().facts().object())
                      .forEach(
                          parent ->
                              earliest.merge(
                                  parent,
                                  read.since(),
                                  BinaryOperator.minBy(Comparator.naturalOrder()))));
    }
    List<Probe> added = new ArrayList<>();
    earliest.forEach(
        (parent, since) -> {
          if (watchCovering(parent, since).isEmpty()) {
            Probe probe =
                Probe.changes(
                    parent.changedSince(since), parent.describe().hasDeleteLog() ? since : null);
            Optional<Probe> same =
                lookaheads.stream().map(Lookahead::probe).filter(probe::asksTheSameAs).findFirst();
            watches.put(parent, new Watch(since, same.orElse(probe)));
            if (same.isEmpty()) {
              added.add(probe);
            }
          }
        });
    return added;
  }

  private Optional<Watch> watchCovering(Parent parent, Instant since) {
    return Optional.ofNullable(watches.get(parent)).filter(watch -> !watch.since.isAfter(since));
  }

  /** Whether the probes alone show that no parent of the object has changed since then. */
  boolean haveNoneFor(ReplicatedObject child, Instant since) {
    return Parent.allOf(child).stream()
        .allMatch(
            parent ->
                watchCovering(parent, since)
                    .filter(watch -> watch.probe.foundNothing())
                    .isPresent());
  }

  /** Empty if they are too many. */
  Optional<Rows> of(Parent parent, Instant since, Source source) {
    return watchCovering(parent, since)
        .flatMap(watch -> window(parent, watch.since, watch.probe, source))
        // Another child may be far behind, so the shorter window can still be small.
        .or(() -> window(parent, since, null, source))
        .map(window -> window.since(since));
  }

  private Optional<Window> window(
      Parent parent, Instant since, @Nullable Probe probe, Source source) {
    List<Query> changes = List.of(parent.changedSince(since));
    return once(
        windows,
        changes,
        () -> {
          Long count = probe == null ? null : probe.countOf(changes.get(0));
          Window window = new Window(new HashMap<>(), new HashSet<>());
          boolean areFew =
              (count != null && count == 0)
                  || ((count == null || count <= MOST_IDS)
                      && source.readAtMost(
                          MOST_IDS, changes, values -> add(values, parent, window)));
          if (!areFew) {
            return Optional.empty();
          }
          window.deleted.addAll(loggedDeletes(parent, since, probe, source));
          return window.deleted.size() > MOST_IDS ? Optional.empty() : Optional.of(window);
        });
  }

  /** The values are those of {@link Parent#changedSince}. */
  private static void add(@Nullable String[] values, Parent parent, Window window) {
    String id = Ids.require(parent.name(), values[0]);
    window.stamps.put(id, Times.instant(requireNonNull(values[1])));
    if (values.length > 2 && "true".equals(values[2])) {
      window.deleted.add(id);
    }
  }

  private static Collection<String> loggedDeletes(
      Parent parent, Instant since, @Nullable Probe probe, Source source) {
    if (!parent.describe().hasDeleteLog()) {
      return List.of();
    }
    Probe.Deletes known = probe == null ? null : probe.deletesSince(since);
    return known != null ? known.ids() : source.deletedIds(parent.name(), since, MOST_IDS + 1);
  }

  /**
   * The Ids that the queries select, for the rows between a changed parent and its descendants.
   * Empty if they are too many.
   */
  Optional<Set<String>> idsOf(List<Query> queries, Source source) {
    return once(
        children,
        queries,
        () -> {
          Set<String> ids = new TreeSet<>();
          return source.readAtMost(MOST_IDS, queries, values -> ids.add(requireNonNull(values[0])))
              ? Optional.of(ids)
              : Optional.empty();
        });
  }

  /** The first thread to ask does the work, and any other waits for it. */
  private static <T> T once(
      Map<List<Query>, FutureTask<T>> answers, List<Query> key, Callable<T> work) {
    FutureTask<T> answer = answers.computeIfAbsent(key, absent -> new FutureTask<>(work));
    answer.run();
    return Threads.await(answer);
  }
}
