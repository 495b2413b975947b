package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.ReconcileReason;
import io.sfmirror.plan.SlicePlanner;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.soql.RequiredFilter;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Target;
import io.sfmirror.target.Versioning;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what {@link ObjectSync} and {@link ObjectUpkeep} would do. The alignment, the plan and the
 * change set come from the code that they use, and none is carried out.
 */
public final class DryRun {
  private final ReplicatedObject object;
  private final DataPolicy policy;
  private final SchemaAligner aligner;
  private final Planning planning;
  private final History history;
  private final Source source;
  private final Tally tally;

  public DryRun(Approach approach, OrgFacts org, Source source, Tally tally) {
    this.object = approach.object();
    this.policy = approach.policy();
    this.aligner = new SchemaAligner(object, policy, tally::warn);
    this.planning = new Planning(approach, org, source);
    this.source = source;
    this.history = new History(object, source, org.now());
    this.tally = tally;
  }

  /** {@code problems} are the table's stored ones. */
  public SyncResult run(
      Target target, @Nullable Checkpoint stored, List<Problem> problems, SyncRequest request) {
    try (Inspector inspector = target.inspect()) {
      ReadOnlyTable table = inspector.table(object.table());
      SchemaAligner.Alignment alignment = aligner.prepare(table, stored);
      warnOfProblems(table, alignment.checkpoint(), problems);
      Checkpoint checkpoint =
          wasRestored(inspector, alignment.checkpoint())
              ? UpkeepPlanner.afterRestore(object, alignment.checkpoint())
              : alignment.checkpoint();
      SyncPlan plan = withAnyGapInDeleteLog(planning.plan(table, checkpoint, request));
      tally.planned(plan);
      table.assume(alignment.change());

      List<PlannedStep> steps = new ArrayList<>();
      if (!alignment.statements().isEmpty()) {
        steps.add(
            sqlStep(
                "align",
                "the table has to hold the fields that Salesforce describes",
                alignment.statements()));
      }
      steps.addAll(protectionSteps(table, alignment.checkpoint()));
      steps.addAll(historySteps(table, alignment.checkpoint()));
      plan.reads().forEach(read -> steps.add(readStep(plan, read)));
      RequiredFilter.of(object.describe())
          .ifPresent(
              filter ->
                  steps.add(
                      sqlStep(
                          "by parents",
                          "if Salesforce refuses that, all rows are read by the Ids of every "
                              + filter.parent(),
                          List.of())));
      if (plan.find(Read.DirectLoad.class).isEmpty()) {
        steps.add(
            sqlStep(
                "stage and commit",
                "the reads fill work tables, and one commit applies them. A run skips the"
                    + " statements for any work table that stays empty",
                inspector.commitStatements(
                    table,
                    Stage.Use.SYNC,
                    stage ->
                        withVersions(
                            new Stager(object, table, stage, source).changeSet(plan), plan))));
      }
      if (!plan.resumesLoad()) {
        steps.addAll(upkeepSteps(inspector, table, plan, problems));
      }
      for (FieldDescription field : aligner.pendingRetypes(alignment.checkpoint())) {
        steps.add(
            sqlStep(
                "retype",
                field.name() + " takes its new type, if all of its values fit",
                table.retyping(field).statements()));
      }
      if (!object.table().files().isEmpty()) {
        steps.add(
            sqlStep(
                "files",
                "the files of new and changed rows go into "
                    + object.settings().blobs()
                    + ", for one API call each",
                List.of()));
      }
      return tally.dryRun(alignment.checkpoint().position(), steps);
    }
  }

  /** Throws as a run would if a new hash key is held. */
  private void warnOfProblems(ReadOnlyTable table, Checkpoint checkpoint, List<Problem> stored) {
    for (Problem problem :
        object
            .settings()
            .openAmong(
                ColumnProblems.findWithKeptRows(object, policy, table, checkpoint, stored))) {
      if (problem.kind() == ProblemKind.NEW_HASH_KEY) {
        throw new OpenProblem(problem);
      }
      tally.warn(problem.toString());
    }
  }

  private boolean wasRestored(Inspector inspector, Checkpoint checkpoint) {
    return !inspector
        .restoredAmong(
            Map.of(object.table(), new LastWrites(checkpoint.lastWrites().ofTable(), null)))
        .isEmpty();
  }

  private List<PlannedStep> protectionSteps(ReadOnlyTable table, Checkpoint checkpoint) {
    return policy.changes(object, checkpoint).stream()
        .filter(
            step ->
                step.action() != DataPolicy.Action.NONE
                    && !step.isHeld()
                    && table.hasColumn(step.cells().field()))
        .map(
            step ->
                sqlStep(
                    "protect",
                    "the privacy rules have changed, so any stored values of "
                        + step.cells()
                        + " are "
                        + (step.action() == DataPolicy.Action.HASH ? "hashed" : "cleared"),
                    List.of()))
        .toList();
  }

  private List<PlannedStep> historySteps(ReadOnlyTable table, Checkpoint checkpoint) {
    if (object.settings().history() == null) {
      return List.of();
    }
    List<String> statements = table.versionsStatements(/* anew= */ false);
    if (!checkpoint.tableState().history().isCaughtUp()) {
      return List.of(sqlStep("history", "it starts from the rows that the table has", statements));
    }
    return statements.isEmpty()
        ? List.of()
        : List.of(sqlStep("history", "the versions need the table's columns", statements));
  }

  private ChangeSet withVersions(ChangeSet changes, SyncPlan plan) {
    Versioning versioning = history.versioning(plan.checkpoint());
    return versioning == null ? changes : changes.with(versioning);
  }

  private List<PlannedStep> upkeepSteps(
      Inspector inspector, ReadOnlyTable table, SyncPlan plan, List<Problem> problems) {
    Upkeep owed = UpkeepPlanner.owedAfter(plan);
    OrgFacts org = plan.facts().org();
    if (UpkeepPlanner.backsOff(object, owed, problems, plan.request(), org.now())) {
      Upkeep.Failed failure = requireNonNull(owed.failure());
      return List.of(
          sqlStep(
              "no upkeep",
              "it waits until " + Watermark.of(failure.retryAt()) + ", after: " + failure.message(),
              List.of()));
    }
    List<PlannedStep> steps = new ArrayList<>();
    boolean sliceFollows =
        owed.waiting().contains(Upkeep.Task.SLICE) && !owed.owes(Upkeep.Task.ALL_VALUES);
    if (owed.hasPassToDo() && !UpkeepPlanner.sliceComesNext(owed)) {
      boolean comparesAll =
          sliceFollows
              && owed.pass() == null
              && SlicePlanner.fitsOneCall(
                  object,
                  RangeReader.estimate(
                      object, table, source, IdRange.ALL, owed.shortRead() != null));
      sliceFollows &= !comparesAll;
      Checkpoint begun =
          UpkeepPlanner.withPassBegun(
              object,
              plan.checkpoint()
                  .with(comparesAll ? owed.plus(Set.of(Upkeep.Task.ALL_VALUES)) : owed),
              org.now());
      steps.addAll(passSteps(inspector, table, plan, begun));
    }
    if (owed.shortRead() != null) {
      steps.add(
          sqlStep(
              "withheld rows",
              "the rows that a short read has missed are asked for by Id",
              List.of()));
    }
    if (owed.absentRows() > 0) {
      steps.add(
          sqlStep(
              "deletes",
              Plural.of(
                      owed.absentRows(),
                      "row that a reconcile did not find is",
                      "rows that a reconcile did not find are")
                  + " asked for by Id, and deleted if the"
                  + " guard allows it",
              List.of()));
    }
    if (sliceFollows && object.settings().reconcile() != null) {
      steps.add(
          sqlStep(
              "slice",
              "every value of the next slice of the rows is compared, for deepReconcile",
              List.of()));
    }
    return steps;
  }

  private List<PlannedStep> passSteps(
      Inspector inspector, ReadOnlyTable table, SyncPlan plan, Checkpoint begun) {
    PassPlan pass = PassPlan.of(object, begun, source::arrivesMasked);
    Upkeep.Pass underWay = requireNonNull(begun.upkeep().pass());
    IdRange rest = new IdRange(underWay.afterId(), underWay.upToId());
    return List.of(
        new PlannedStep(
            String.join(" and ", Upkeep.NONE.withPass(underWay).owedNames()),
            reasonFor(pass, plan),
            pass.query().between(rest.after(), rest.upTo()).soql(),
            null,
            List.of()),
        sqlStep(
            "commit each range",
            "that query is read one range of Ids at a time, and each range has a commit of its own",
            inspector.commitStatements(
                table,
                Stage.Use.UPKEEP,
                stage ->
                    withVersions(
                        new RangeStager(pass, table, stage, source)
                            .changeSet(rest, plan.keepNewerUpTo()),
                        plan))));
  }

  private static String reasonFor(PassPlan pass, SyncPlan plan) {
    return Stream.of(
            Stream.of("an earlier run or a restore has left it to do")
                .filter(reason -> plan.checkpoint().upkeep().hasPassToDo()),
            plan.reconcileReasons().stream().map(ReconcileReason::text),
            list("old rows need the values of ", pass.unfilled()),
            list("no stamp moves with the values of ", pass.computed()),
            Stream.of("values are compared as well as stamps")
                .filter(reason -> !pass.compared().isEmpty()))
        .flatMap(reasons -> reasons)
        .collect(joining("; "));
  }

  private static Stream<String> list(String lead, List<FieldDescription> fields) {
    return fields.isEmpty()
        ? Stream.of()
        : Stream.of(fields.stream().map(FieldDescription::name).collect(joining(", ", lead, "")));
  }

  private SyncPlan withAnyGapInDeleteLog(SyncPlan plan) {
    boolean hasGap =
        plan.find(Read.DeleteLog.class)
            .filter(log -> source.readDeleteLog(plan, log, ids -> {}))
            .isPresent();
    return hasGap ? Planner.withGapInDeleteLog(plan) : plan;
  }

  private static PlannedStep readStep(SyncPlan plan, Read read) {
    Query query = read.query();
    // A count of 0 for the window also spares the query for its rows.
    boolean counted =
        plan.rowsInWindow() != Probe.TOO_MANY_TO_COUNT
            && plan.rowsInWindow() != Probe.NOT_COUNTED
            && (plan.countQuery().equals(query)
                || (plan.rowsInWindow() == 0 && read instanceof Read.ChangedRows));
    return new PlannedStep(
        read.name(),
        read.reason(),
        query == null ? null : query.soql(),
        counted ? plan.rowsInWindow() : null,
        List.of());
  }

  private static PlannedStep sqlStep(String name, String reason, List<String> statements) {
    return new PlannedStep(name, reason, null, null, statements);
  }
}
