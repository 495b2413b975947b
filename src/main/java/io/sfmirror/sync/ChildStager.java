package io.sfmirror.sync;

import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.formula.ParentLink;
import io.sfmirror.objects.Parent;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncPlan.Setback;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.ParentChanges.Rows;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.StagedRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages the formulas of the rows whose parents have changed.
 *
 * <p>It goes down from the changed rows by their Ids. For Account.Owner.Name on deals, it takes the
 * changed users, adds their accounts to the changed accounts, and reads the deals of all those. A
 * filter on Account.Owner.SystemModstamp would stop at five levels, and at an owner that can be a
 * queue.
 */
final class ChildStager {
  // The object's own changes wait for these rows. More of them are left to upkeep, which can use
  // Bulk.
  private static final int MOST_CHILDREN = 50_000;
  private static final Logger LOG = LoggerFactory.getLogger(ChildStager.class);

  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final StagedRows formulas;
  private final Source source;
  private final ParentChanges parents;
  private final AtomicLong rowsRead = new AtomicLong();
  private @Nullable Failure failure;

  ChildStager(
      ReplicatedObject object,
      ReadOnlyTable table,
      StagedRows formulas,
      Source source,
      ParentChanges parents) {
    this.object = object;
    this.table = table;
    this.formulas = formulas;
    this.source = source;
    this.parents = parents;
  }

  /** No fault of Salesforce's here keeps the object's own changes from being committed. */
  SyncPlan perform(SyncPlan plan, Read.ChangedParents read, Tally tally) {
    // A mass edit stays in the window for several runs, and for hours if a transaction is open.
    // Once a refresh has covered it, only the changes since that refresh are followed.
    Instant refreshed = read.lastRefresh();
    boolean wereFew =
        stageChildren(read.since())
            || (refreshed != null && refreshed.isAfter(read.since()) && stageChildren(refreshed));
    tally.addReadRows(rowsRead.get());
    SyncPlan performed = wereFew ? plan : plan.with(Setback.TOO_MANY_CHILDREN);
    if (failure == null) {
      return performed;
    }
    tally.leaveUndone(
        "Its changes are committed, but formulas that read a parent may be outdated until a later"
            + " run. "
            + failure.getMessage(),
        failure.code());
    return performed.with(Setback.PARENTS_UNREAD);
  }

  /** False if the rows on the way are too many. */
  private boolean stageChildren(Instant since) {
    Query children = object.liveRows(object.withId(object.computedFields()));
    List<Query> queries = new ArrayList<>();
    Set<String> orphans = new TreeSet<>();
    for (ParentLink link : object.formulaInputs().links()) {
      Rows affected = affected(link, since).orElse(null);
      if (affected == null) {
        return false;
      }
      queries.addAll(childrenOf(affected, link, children));
      addOrphans(affected, link, orphans);
    }
    if (orphans.size() > ParentChanges.MOST_IDS) {
      return false;
    }
    inBatches(orphans).forEach(ids -> queries.add(children.withIds(ids)));
    return queries.isEmpty() || stage(queries);
  }

  private boolean stage(List<Query> queries) {
    AtomicBoolean wereFew = new AtomicBoolean();
    formulas.load(
        sink -> {
          RowSink counting =
              values -> {
                sink.row(values);
                rowsRead.incrementAndGet();
              };
          wereFew.set(
              unlessItFails(() -> source.readAtMost(MOST_CHILDREN, queries, counting), true));
        });
    return wereFew.get();
  }

  /**
   * The link's parents that have changed, or have an ancestor that has. Empty if they are too many.
   */
  private Optional<Rows> affected(ParentLink link, Instant since) {
    Optional<Rows> none = Optional.of(Rows.NONE);
    Rows own =
        Parent.of(link)
            .map(parent -> unlessItFails(() -> parents.of(parent, since, source), none))
            .orElse(none)
            .orElse(null);
    if (own == null) {
      return Optional.empty();
    }
    Set<String> all = new TreeSet<>(own.changed());
    for (ParentLink further : link.further()) {
      Optional<Set<String>> below =
          affected(further, since).flatMap(above -> idsOfChildren(above, further, link.parent()));
      if (below.isEmpty()) {
        return Optional.empty();
      }
      all.addAll(below.get());
    }
    return Optional.of(new Rows(all, own.deleted()));
  }

  private Optional<Set<String>> idsOfChildren(
      Rows parentRows, ParentLink link, ObjectDescription child) {
    return unlessItFails(
        () -> parents.idsOf(childrenOf(parentRows, link, Query.idsOf(child)), source),
        Optional.of(Set.of()));
  }

  private static List<Query> childrenOf(Rows parentRows, ParentLink link, Query children) {
    return inBatches(parentRows.changed()).stream()
        .map(ids -> children.childrenOf(ids, link.lookup()))
        .toList();
  }

  /**
   * Salesforce has cleared their lookups, so only the table still knows whose children they were.
   */
  private void addOrphans(Rows parentRows, ParentLink link, Set<String> orphans) {
    if (object.fields().contains(link.lookup())) {
      for (List<String> deleted : inBatches(parentRows.deleted())) {
        orphans.addAll(
            table
                .childrenOf(deleted, link.lookup())
                .first(
                    ParentChanges.MOST_IDS + 1 - Math.min(orphans.size(), ParentChanges.MOST_IDS)));
      }
    }
  }

  private static List<List<String>> inBatches(Set<String> ids) {
    return Batches.of(ids.stream().filter(Ids::usable).toList(), Extractor.IDS_PER_QUERY);
  }

  /**
   * What Salesforce refuses for good is left to the periodic refresh, and anything else to the next
   * run.
   */
  private <T> T unlessItFails(Supplier<T> read, T otherwise) {
    try {
      return read.get();
    } catch (Failure e) {
      if (e instanceof NotReplicable
          || (e instanceof SalesforceFailure answer && answer.mayRefuseObject())) {
        LOG.debug("{}: its formulas cannot follow a parent", object.name(), e);
      } else if (e instanceof SalesforceFailure
          || e.code() == Code.API_LIMIT
          || e.code() == Code.INCOMPLETE_READ) {
        failure = e;
      } else {
        throw e;
      }
      return otherwise;
    }
  }
}
