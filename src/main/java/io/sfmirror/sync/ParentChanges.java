package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Times;
import io.sfmirror.objects.Parent;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has changed in the objects that formulas read, and what has been deleted from those that
 * lookups lead to. All objects of a run share it, so Salesforce is asked about a parent once,
 * however many of them read it.
 */
public final class ParentChanges {
  /**
   * Ids of a parent's rows.
   *
   * @param changed edited, deleted or undeleted
   */
  record Rows(Set<String> changed, Set<String> deleted) {
    static final Rows NONE = new Rows(Set.of(), Set.of());
  }

  /** A parent's probe, and from when it asks. */
  private record Watch(Instant since, Probe probe) {}

  // By object name. Filled before any object's work begins.
  private final Map<String, Watch> watches = new HashMap<>();
  private final Map<String, List<Probe>> probesByObject = new HashMap<>();
  private final SharedReads reads = new SharedReads();

  /**
   * Returns the probes to send along with those of the look-aheads: one for each parent, from the
   * earliest time that any child needs. A parent that is replicated mostly has that probe already.
   */
  public List<Probe> probesFor(Collection<Lookahead> lookaheads) {
    List<Probe> added = probesForFormulas(lookaheads);
    lookaheads.stream().map(Lookahead::probe).forEach(this::remember);
    added.forEach(this::remember);
    for (Lookahead child : lookaheads) {
      child
          .plan()
          .find(Read.ClearedLookups.class)
          .ifPresent(
              read -> {
                for (String parent : child.plan().facts().object().replicatedParents()) {
                  if (probesOfDeletes(parent, read.since()).findAny().isEmpty()) {
                    Probe probe = Probe.deletes(parent, read.since());
                    remember(probe);
                    added.add(probe);
                  }
                }
              });
    }
    return added;
  }

  private void remember(Probe probe) {
    probesByObject.computeIfAbsent(probe.object(), object -> new ArrayList<>()).add(probe);
  }

  private Stream<Probe> probesOfDeletes(String parent, Instant since) {
    return probesByObject.getOrDefault(parent, List.of()).stream()
        .filter(probe -> probe.asksForDeletesSince(since));
  }

  /**
   * Empty unless a probe has got the parent's delete log since then. It may have some earlier
   * deletes too.
   */
  private Optional<List<String>> probedDeletes(String parent, Instant since) {
    return probesOfDeletes(parent, since)
        .flatMap(probe -> Stream.ofNullable(probe.deletes()))
        .map(Probe.Deletes::ids)
        .min(Comparator.comparing(List::size));
  }

  /** True only if the probes have read every parent's delete log, and found it empty. */
  boolean noParentIsDeleted(ReplicatedObject child, Instant since) {
    return child.replicatedParents().stream()
        .allMatch(parent -> probedDeletes(parent, since).filter(List::isEmpty).isPresent());
  }

  /** The Ids in the parent's delete log. Throws {@link TooManyRows}. */
  Collection<String> deletedRows(String parent, Instant since, Source source) {
    Optional<List<String>> probed = probedDeletes(parent, since);
    return probed.isPresent() ? probed.get() : reads.deletedIds(parent, since, source);
  }

  private List<Probe> probesForFormulas(Collection<Lookahead> lookaheads) {
    List<Lookahead> earliestFirst =
        lookaheads.stream()
            .filter(child -> child.plan().find(Read.ChangedParents.class).isPresent())
            .sorted(Comparator.comparing(ParentChanges::parentsFrom))
            .toList();
    List<Probe> added = new ArrayList<>();
    for (Lookahead child : earliestFirst) {
      Instant since = parentsFrom(child);
      for (Parent parent : Parent.allOf(child.plan().facts().object())) {
        if (watchCovering(parent, since).isEmpty()) {
          Probe probe =
              Probe.changes(
                  parent.changedSince(since), parent.describe().hasDeleteLog() ? since : null);
          Optional<Probe> same =
              lookaheads.stream().map(Lookahead::probe).filter(probe::asksTheSameAs).findFirst();
          watches.put(parent.name(), new Watch(since, same.orElse(probe)));
          if (same.isEmpty()) {
            added.add(probe);
          }
        }
      }
    }
    return added;
  }

  private static Instant parentsFrom(Lookahead child) {
    return child.plan().find(Read.ChangedParents.class).orElseThrow().since();
  }

  private Optional<Watch> watchCovering(Parent parent, Instant since) {
    return Optional.ofNullable(watches.get(parent.name()))
        .filter(watch -> !watch.since.isAfter(since));
  }

  /** Whether the probes alone show that. */
  boolean noParentHasChanged(ReplicatedObject child, Instant since) {
    return Parent.allOf(child).stream()
        .allMatch(
            parent ->
                watchCovering(parent, since)
                    .filter(watch -> watch.probe.foundNothing())
                    .isPresent());
  }

  /** Throws as {@link SharedReads#rows} does. */
  Rows changedRows(Parent parent, Instant since, Source source) {
    Watch watch = watchCovering(parent, since).orElse(null);
    if (watch != null) {
      try {
        return read(parent, watch.since, watch.probe, since, source);
      } catch (TooManyRows e) {
        // The probe may be that of a child which is far behind.
        if (watch.since.equals(since)) {
          throw e;
        }
      }
    }
    return read(parent, since, null, since, source);
  }

  /**
   * Asks from the time that other children share, and keeps the rows from the time that is wanted.
   */
  private Rows read(
      Parent parent, Instant asked, @Nullable Probe probe, Instant wanted, Source source) {
    Query query = parent.changedSince(asked);
    long count = requireNonNullElse(probe == null ? null : probe.countOf(query), Probe.NOT_COUNTED);
    if (count > SharedReads.MOST_ROWS) {
      throw new TooManyRows();
    }
    Set<String> changed = new TreeSet<>();
    Set<String> deleted = new TreeSet<>();
    for (@Nullable String[] values : reads.rows(count == 0 ? List.of() : List.of(query), source)) {
      // The Id, the stamp, and IsDeleted if the parent has it.
      String id = Ids.require(parent.name(), values[0]);
      if (Times.instant(requireNonNull(values[1])).getEpochSecond() >= wanted.getEpochSecond()) {
        (values.length > 2 && "true".equals(values[2]) ? deleted : changed).add(id);
      }
    }
    if (parent.describe().hasDeleteLog()) {
      Probe.Deletes known = probe == null ? null : probe.deletesSince(asked);
      deleted.addAll(known != null ? known.ids() : reads.deletedIds(parent.name(), asked, source));
    }
    changed.addAll(deleted);
    return new Rows(changed, deleted);
  }

  /**
   * For the rows between a changed parent and its descendants. Throws as {@link SharedReads#rows}
   * does.
   */
  List<String> idsOf(List<Query> queries, Source source) {
    return reads.rows(queries, source).stream().map(values -> requireNonNull(values[0])).toList();
  }
}
