package io.sfmirror.formulas;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Times;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.RunProbes;
import io.sfmirror.sync.SharedReads;
import io.sfmirror.sync.SharedReads.TooManyRows;
import io.sfmirror.sync.Source;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What has changed in the objects that formulas read, by the probes and the reads that all objects
 * of a run share.
 */
record ParentChanges(RunProbes probes) {
  /**
   * Ids of a parent's rows.
   *
   * @param changed edited, deleted or undeleted
   */
  record Rows(Set<String> changed, Set<String> deleted) {
    static final Rows NONE = new Rows(Set.of(), Set.of());
  }

  /** One for each parent, from the earliest time that any child needs. */
  void addProbes(List<SyncPlan> plans) {
    Function<SyncPlan, Instant> parentsFrom =
        plan -> plan.find(ChangedParents.class).orElseThrow().since();
    List<SyncPlan> earliestFirst =
        plans.stream()
            .filter(plan -> plan.find(ChangedParents.class).isPresent())
            .sorted(Comparator.comparing(parentsFrom))
            .toList();
    for (SyncPlan child : earliestFirst) {
      Instant since = parentsFrom.apply(child);
      for (Parent parent : Parent.allOf(child.facts().object())) {
        if (probes.watchCovering(parent.name(), since).isEmpty()) {
          probes.watch(
              since,
              Probe.changes(
                  parent.changedSince(since), parent.describe().hasDeleteLog() ? since : null));
        }
      }
    }
  }

  /** False also if the probes cannot tell. */
  boolean noParentHasChanged(ReplicatedObject child, Instant since) {
    return Parent.allOf(child).stream()
        .allMatch(
            parent ->
                probes
                    .watchCovering(parent.name(), since)
                    .filter(watch -> watch.probe().foundNothing())
                    .isPresent());
  }

  /** Throws as {@link SharedReads#rows} does. */
  Rows changedRows(Parent parent, Instant since, Source source) {
    RunProbes.Watch watch = probes.watchCovering(parent.name(), since).orElse(null);
    if (watch != null) {
      try {
        return read(parent, watch.since(), watch.probe(), since, source);
      } catch (TooManyRows e) {
        // The probe may be that of a child which is far behind.
        if (watch.since().equals(since)) {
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
    for (@Nullable String[] values :
        probes.reads().rows(count == 0 ? List.of() : List.of(query), source)) {
      // The Id, the stamp, and IsDeleted if the parent has it.
      String id = Ids.require(parent.name(), values[0]);
      if (Times.instant(requireNonNull(values[1])).getEpochSecond() >= wanted.getEpochSecond()) {
        (values.length > 2 && "true".equals(values[2]) ? deleted : changed).add(id);
      }
    }
    if (parent.describe().hasDeleteLog()) {
      Probe.Deletes known = probe == null ? null : probe.deletesSince(asked);
      deleted.addAll(
          known != null ? known.ids() : probes.reads().deletedIds(parent.name(), asked, source));
    }
    changed.addAll(deleted);
    return new Rows(changed, deleted);
  }

  /**
   * For the rows between a changed parent and its descendants. Throws as {@link SharedReads#rows}
   * does.
   */
  List<String> idsOf(List<Query> queries, Source source) {
    return probes.reads().rows(queries, source).stream()
        .map(values -> requireNonNull(values[0]))
        .toList();
  }
}
