package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Counts;
import io.sfmirror.report.FileCounts;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.target.IdleCommit;
import io.sfmirror.target.LockedTable.Applied;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.RunRecord.RunId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The short way for an object in which nothing has changed. It has no row to read or write, so it
 * only advances its checkpoint, in a commit that it shares with other such objects.
 *
 * @param plan what {@link ObjectSync} would do
 * @param warnings those that it would give about the fields
 */
public record IdlePlan(SyncPlan plan, List<String> warnings) {

  /** Empty if the table needs work whatever Salesforce's answers are. */
  static Optional<IdlePlan> ifPossible(
      DataPolicy policy,
      ReadOnlyTable table,
      @Nullable Checkpoint stored,
      List<Problem> problems,
      SyncPlan plan) {
    if (stored == null
        || !stored.equals(plan.checkpoint())
        || !isUpToDate(stored, plan.facts().org())
        || !History.isUpToDate(plan.facts().object(), stored, plan.facts().org().now())
        || new FilesFolder(plan.facts().object()).needsFullCheck(table, stored)
        || plan.facts().object().settings().stillIgnoresDeletes()
        || OrphanFiles.isSearchDue(plan.facts().object(), stored)
        || plan.gapSince().isPresent()
        || !policy.isUpToDate(plan.facts().object(), stored)
        || !problemsStayAsTheyAre(plan.facts().object(), policy, table, stored, problems)
        || !plan.reads().stream().allMatch(IdlePlan::isNeedlessAfterEmptyProbe)
        || UpkeepPlanner.owedAfter(plan).isOwed()) {
      return Optional.empty();
    }
    List<String> warnings = new ArrayList<>();
    SchemaAligner aligner = new SchemaAligner(plan.facts().object(), policy, warnings::add);
    boolean isAligned = aligner.isAligned(table, stored, plan.readsEveryRowOfTable());
    aligner.warnOfUnknownFields(table, stored);
    return isAligned ? Optional.of(new IdlePlan(plan, warnings)) : Optional.empty();
  }

  /** True if every problem is accepted, and this run would change none. */
  private static boolean problemsStayAsTheyAre(
      ReplicatedObject object,
      DataPolicy policy,
      ReadOnlyTable table,
      Checkpoint stored,
      List<Problem> problems) {
    Predicate<Problem> isLasting =
        problem ->
            switch (problem.kind()) {
              case STALE_COLUMN, MASKED_FIELD, FORMER_ORG -> true;
              case SHORT_READ ->
                  problem.cause().isEmpty() || problem.cause().equals(ReadProblems.FROM_THE_START);
              default -> false;
            };
    return problems.stream().allMatch(isLasting.and(object.settings()::accepts))
        && ColumnProblems.find(object, policy, table, stored, problems)
            .equals(Problem.find(ProblemKind.STALE_COLUMN, problems).stream().toList());
  }

  private static boolean isUpToDate(Checkpoint stored, OrgFacts org) {
    Position last = stored.position();
    return last != null
        && !org.isInFuture(last.runStart())
        && !stored.isOfAnotherOrg(org.orgId())
        && !stored.predatesProblems()
        && !stored.upkeep().isOwed()
        && stored.pendingRetypes().isEmpty();
  }

  /** The target itself makes sure that there are no rejects to retry, and no erasures to follow. */
  private static boolean isNeedlessAfterEmptyProbe(Read read) {
    return read instanceof Read.ChangedIds
        || read instanceof Read.ChangedRows
        || read instanceof Read.DeleteLog
        || read instanceof Read.ChangedParents
        || read instanceof Read.ClearedLookups
        || read instanceof Read.RetryRejects;
  }

  /**
   * Whether Salesforce has counted no changed row or parent, and has logged no delete and lost
   * none.
   */
  boolean isConfirmedBy(Probe probe, ParentChanges parents) {
    return Long.valueOf(0).equals(probe.countOf(plan.countQuery()))
        && plan.find(Read.ChangedParents.class).stream()
            .allMatch(read -> parents.noParentHasChanged(plan.facts().object(), read.since()))
        && plan.find(Read.ClearedLookups.class).stream()
            .allMatch(read -> parents.noParentIsDeleted(plan.facts().object(), read.since()))
        && plan.find(Read.DeleteLog.class).stream()
            .allMatch(
                log -> {
                  Probe.Deletes deletes = probe.deletesSince(log.since());
                  return deletes != null
                      && deletes.ids().isEmpty()
                      && !deletes.coverage().hasGapSince(log.lastReconcile());
                });
  }

  public IdleCommit toCommit(Tally tally, RunId run) {
    warnings.forEach(tally::warn);
    tally.planned(plan);
    if (!plan.facts().object().table().files().isEmpty()) {
      // The target leaves out a table whose queue is not empty.
      tally.setFileQueue(FileCounts.NONE);
    }
    Applied nothing = new Applied(Counts.NONE, List.of(), 0, null, plan.facts().table().max());
    return new IdleCommit(
        plan.facts().object().table().name(),
        plan.checkpoint(),
        ObjectSync.completion(plan, plan.checkpoint(), nothing, tally, run));
  }
}
