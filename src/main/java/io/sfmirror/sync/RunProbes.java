package io.sfmirror.sync;

import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.sync.SharedReads.TooManyRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The probes of one run, and what they tell about parents. All objects share it, so Salesforce is
 * asked about a parent once, however many of them depend on it. It is filled before any object's
 * work begins.
 */
public final class RunProbes {
  /** A probe for a parent's changes, and from when it asks. */
  public record Watch(Instant since, Probe probe) {}

  private final Map<String, List<Probe>> probesByObject = new HashMap<>();
  private final Map<String, Watch> watches = new HashMap<>();
  private final List<Probe> unsent = new ArrayList<>();
  private final SharedReads reads = new SharedReads();

  /** Returns the probes to send: those of the look-aheads, and those for the objects' parents. */
  List<Probe> toSendFor(Collection<Lookahead> lookaheads, List<Feature> features) {
    unsent.clear();
    lookaheads.forEach(lookahead -> add(lookahead.probe()));
    List<SyncPlan> plans = lookaheads.stream().map(Lookahead::plan).toList();
    features.forEach(feature -> feature.addProbes(plans, this));
    for (SyncPlan plan : plans) {
      plan.find(Read.ClearedLookups.class)
          .ifPresent(read -> askForDeletedParents(plan.object(), read.since()));
    }
    return List.copyOf(unsent);
  }

  private void askForDeletedParents(ReplicatedObject child, Instant since) {
    for (String parent : child.replicatedParents()) {
      if (probesOfDeletes(parent, since).findAny().isEmpty()) {
        add(Probe.deletes(parent, since));
      }
    }
  }

  private void add(Probe probe) {
    probesByObject.computeIfAbsent(probe.object(), object -> new ArrayList<>()).add(probe);
    unsent.add(probe);
  }

  /**
   * Has the probe sent, unless one that asks the same is about to be. A parent that is replicated
   * mostly has that.
   */
  public void watch(Instant since, Probe probe) {
    Optional<Probe> same = unsent.stream().filter(probe::asksTheSameAs).findFirst();
    watches.put(probe.object(), new Watch(since, same.orElse(probe)));
    if (same.isEmpty()) {
      add(probe);
    }
  }

  /** Has a probe sent for the object's describe, unless it has one. */
  public void checkDescribeOf(String object) {
    if (!probesByObject.containsKey(object)) {
      add(Probe.describe(object));
    }
  }

  /** Empty unless the parent's changes are asked for from this time on, or from an earlier one. */
  public Optional<Watch> watchCovering(String parent, Instant since) {
    return Optional.ofNullable(watches.get(parent)).filter(watch -> !watch.since.isAfter(since));
  }

  public SharedReads reads() {
    return reads;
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
}
