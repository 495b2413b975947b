package io.sfmirror.formulas;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.formulas.FormulaInputs.ParentLink;
import io.sfmirror.formulas.ParentChanges.Rows;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncPlan.Shortfall;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.SharedReads;
import io.sfmirror.sync.SharedReads.TooManyRows;
import io.sfmirror.sync.Source;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Stages the formulas of the rows whose parents have changed.
 *
 * <p>It goes down from the changed rows by their Ids. For Account.Owner.Name on deals, it takes the
 * changed users, adds their accounts to the changed accounts, and reads the deals of all those. A
 * filter on Account.Owner.SystemModstamp would stop at five levels, and at an owner that can be a
 * queue.
 */
final class ChildStager {
  // The object's own changes wait for these rows, so more are left to upkeep, which can use Bulk.
  private static final int MOST_CHILDREN = 50_000;

  private final ReplicatedObject object;
  private final ObjectTable table;
  private final WorkTable formulas;
  private final Source source;
  private final ParentChanges parents;
  private final RunReport report;
  private final Problems problems;
  private final Set<Shortfall> shortfalls = EnumSet.noneOf(Shortfall.class);

  private boolean ranOutOfCalls;

  ChildStager(LockedObject locked, WorkTable formulas, ParentChanges parents) {
    this.object = locked.object();
    this.table = locked.table();
    this.source = locked.source();
    this.report = locked.attempt().report();
    this.problems = locked.problems();
    this.formulas = formulas;
    this.parents = parents;
  }

  /** Returns the plan with any shortfalls. A read that fails here does not fail the object. */
  SyncPlan perform(SyncPlan plan, ChangedParents read) {
    if (!source.deliversAll(() -> follow(read))) {
      // A withheld parent does not tell who its children are. A refresh reaches them all.
      shortfalls.add(read.mayRefreshAll() ? Shortfall.REFRESH_INSTEAD : Shortfall.LEFT_TO_NEXT_RUN);
    }
    if (ranOutOfCalls && read.mayRefreshAll() && wasLeftByLastRun(plan, read)) {
      // Every run might start over and stop at the same place. A refresh goes on where it stopped.
      shortfalls.remove(Shortfall.LEFT_TO_NEXT_RUN);
      shortfalls.add(Shortfall.REFRESH_INSTEAD);
    }
    SyncPlan performed = plan;
    for (Shortfall shortfall : shortfalls) {
      performed = performed.with(shortfall);
    }
    return performed;
  }

  private static boolean wasLeftByLastRun(SyncPlan plan, ChangedParents read) {
    Position last = plan.facts().last();
    return last != null && read.since().isBefore(last.deletesFrom());
  }

  private void follow(ChangedParents read) {
    // A mass edit stays in the window for several runs, and for hours if a transaction is open.
    // Once a refresh has covered it, only the changes since that refresh are followed.
    Instant refreshed = read.lastRefresh();
    if (stageIfFew(read.since())
        || (refreshed != null && refreshed.isAfter(read.since()) && stageIfFew(refreshed))) {
      return;
    }
    shortfalls.add(read.mayRefreshAll() ? Shortfall.REFRESH_INSTEAD : Shortfall.LEFT_TO_NEXT_RUN);
    report.warn(
        "Changed parents reach too many rows to follow one by one, so all formulas are refreshed"
            + (read.mayRefreshAll() ? "." : ", an hour after the last time that this happened."));
  }

  private boolean stageIfFew(Instant since) {
    try {
      List<Query> queries = queriesForChildren(since);
      return queries.isEmpty() || stageIfFew(queries);
    } catch (TooManyRows e) {
      return false;
    }
  }

  private List<Query> queriesForChildren(Instant since) {
    Query children = object.liveRows(object.forPartialRead(object.refreshedFields()));
    List<Query> queries = new ArrayList<>();
    Set<String> orphans = new TreeSet<>();
    for (ParentLink link : FormulaInputs.of(object).links()) {
      Rows affected = affectedParents(link, since);
      queries.addAll(childrenOf(affected, link, children));
      addOrphans(affected, link, orphans);
    }
    inBatches(orphans).forEach(ids -> queries.add(children.withIds(ids)));
    return queries;
  }

  private boolean stageIfFew(List<Query> queries) {
    AtomicBoolean tooMany = new AtomicBoolean();
    formulas.load(
        sink -> {
          RowSink counting =
              values -> {
                sink.row(values);
                report.addChildRead();
              };
          try {
            tooMany.set(!source.extractor().readAtMost(MOST_CHILDREN, queries, counting));
          } catch (Failure e) {
            if (e instanceof SalesforceFailure answer && answer.isRefusal()) {
              // A refresh needs no filter on the lookup.
              tooMany.set(true);
            } else {
              leaveToNextRun(e);
            }
          }
        });
    return !tooMany.get();
  }

  /** The link's parents that have changed, or that have an ancestor which has. */
  private Rows affectedParents(ParentLink link, Instant since) {
    Rows own =
        Parent.of(link)
            .flatMap(parent -> readParent(link, () -> parents.changedRows(parent, since, source)))
            .orElse(Rows.NONE);
    Set<String> affected = new TreeSet<>(own.changed());
    for (ParentLink further : link.further()) {
      Rows grandparents = affectedParents(further, since);
      readParent(
              link,
              () ->
                  parents.idsOf(
                      childrenOf(grandparents, further, Query.idsOf(link.parent())), source))
          .ifPresent(affected::addAll);
    }
    return new Rows(affected, own.deleted());
  }

  private static List<Query> childrenOf(Rows parentRows, ParentLink link, Query children) {
    return inBatches(parentRows.changed()).stream()
        .map(ids -> children.childrenOf(ids, link.lookup()))
        .toList();
  }

  /**
   * Adds the children of deleted parents. Salesforce has cleared their lookups, so they are found
   * in the table.
   */
  private void addOrphans(Rows parentRows, ParentLink link, Set<String> orphans) {
    if (object.fields().contains(link.lookup())) {
      for (List<String> deleted : inBatches(parentRows.deleted())) {
        orphans.addAll(table.childrenOf(deleted, link.lookup()).first(SharedReads.MOST_ROWS + 1));
        if (orphans.size() > SharedReads.MOST_ROWS) {
          throw new TooManyRows();
        }
      }
    }
  }

  private static List<List<String>> inBatches(Set<String> ids) {
    return Batches.of(ids.stream().filter(Ids::usable).toList(), Extractor.IDS_PER_QUERY);
  }

  /** Empty if it fails. The other parents are followed all the same. */
  private <T> Optional<T> readParent(ParentLink link, Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (NotReplicable e) {
      report.warn(
          "Formulas that read "
              + link.parent().name()
              + " wait for the periodic refresh, as "
              + e.reason()
              + ".");
    } catch (Failure e) {
      leaveToNextRun(e);
    }
    return Optional.empty();
  }

  /** Throws for a failure that is not of one read, such as a lost login. */
  private void leaveToNextRun(Failure failure) {
    if (!(failure instanceof SalesforceFailure
        || failure.code() == Code.API_LIMIT
        || failure.code() == Code.INCOMPLETE_READ)) {
      throw failure;
    }
    shortfalls.add(Shortfall.LEFT_TO_NEXT_RUN);
    ranOutOfCalls |= Failure.isApiLimit(failure);
    String message =
        "Formulas that read a parent may be outdated until a later run. "
            + report.redact(failure.getMessage());
    if (failure.code().postpones()) {
      report.leaveUndone(message, failure.code());
    } else {
      problems.raise(Problem.of(ProblemKind.STALE_FORMULAS, Problem.Extent.WHOLE, message));
    }
  }
}
