package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Stage;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.PassPlan;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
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
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Says what {@link ObjectSync} and {@link ObjectUpkeep} would do. The alignment, the plan and the
 * change set come from the code that they use, and none is carried out.
 */
final class DryRun {
  private final ReplicatedObject object;
  private final Attempt attempt;
  private final SchemaAligner aligner;
  private final FactsReader facts;
  private final Source source;
  private final RunReport report;

  DryRun(Attempt attempt, OrgFacts org) {
    this.attempt = attempt;
    this.object = attempt.object();
    this.source = attempt.source();
    this.report = attempt.report();
    this.aligner = new SchemaAligner(attempt);
    this.facts = new FactsReader(attempt, org);
  }

  /** {@code problems} are the table's stored ones. */
  SyncResult run(@Nullable Checkpoint stored, List<Problem> problems, SyncRequest request) {
    try (Inspector inspector = attempt.target().inspect()) {
      ObjectTable table = inspector.table(object.table());
      SchemaAligner.Alignment alignment = aligner.prepare(table, stored);
      warnOfProblems(table, alignment.checkpoint(), problems);
      Checkpoint checkpoint =
          wasRestored(inspector, table, alignment.checkpoint())
              ? UpkeepPlanner.afterRestore(object, alignment.checkpoint())
              : alignment.checkpoint();
      SyncPlan plan =
          withAnyGapInDeleteLog(
              facts.plan(table, checkpoint, DifferingRows.withRepair(request, problems)));
      report.planned(plan);
      table.assume(alignment.change());

      List<PlannedStep> steps = new ArrayList<>();
      if (!alignment.statements().isEmpty()) {
        steps.add(
            PlannedStep.of(
                "align",
                "the table has to hold the fields that Salesforce describes",
                alignment.statements()));
      }
      for (Feature feature : attempt.features()) {
        steps.addAll(feature.stepsBeforeReads(attempt, table, alignment.checkpoint()));
      }
      plan.reads().forEach(read -> steps.add(readStep(plan, read)));
      RequiredFilter.of(object.describe()).ifPresent(filter -> steps.add(byParentsStep(filter)));
      if (plan.find(Read.DirectLoad.class).isEmpty()) {
        steps.add(
            PlannedStep.of(
                "stage and commit",
                "the reads fill work tables, and one commit applies them. A run skips the"
                    + " statements for any work table that stays empty",
                inspector.commitStatements(
                    table,
                    Stage.Use.SYNC,
                    stage -> new Stager(object, table, stage, source).changeSet(plan))));
      }
      if (plan.find(Read.CatchUp.class).isEmpty()) {
        steps.addAll(upkeepSteps(inspector, table, plan, problems));
      }
      for (FieldDescription field : aligner.pendingRetypes(alignment.checkpoint())) {
        steps.add(
            PlannedStep.of(
                "retype",
                field.name() + " takes its new type, if all of its values fit",
                table.retyping(field).statements()));
      }
      attempt.features().forEach(feature -> steps.addAll(feature.stepsAfterUpkeep(object)));
      return report.dryRun(alignment.checkpoint().position(), steps);
    }
  }

  /** Throws as a run would if a new hash key is held. */
  private void warnOfProblems(ObjectTable table, Checkpoint checkpoint, List<Problem> stored) {
    for (Problem problem :
        ColumnProblems.findOpen(object, attempt.features(), table, checkpoint, stored)) {
      if (problem.kind() == ProblemKind.NEW_HASH_KEY) {
        throw new OpenProblem(problem);
      }
      report.warn(problem.toString());
    }
  }

  private boolean wasRestored(Inspector inspector, ObjectTable table, Checkpoint checkpoint) {
    return !inspector
        .restoredAmong(
            Map.of(table, checkpoint.with(new LastWrites(checkpoint.lastWrites().ofTable(), null))))
        .isEmpty();
  }

  private List<PlannedStep> upkeepSteps(
      Inspector inspector, ObjectTable table, SyncPlan plan, List<Problem> problems) {
    Upkeep pending = UpkeepPlanner.pendingAfter(plan);
    OrgFacts org = plan.facts().org();
    if (UpkeepPlanner.backsOff(object, pending, problems, plan.request(), org.now())) {
      Upkeep.Failed failure = requireNonNull(pending.failure());
      return List.of(
          step(
              "no upkeep",
              "it waits until "
                  + Watermark.of(failure.retryAt())
                  + ", after: "
                  + failure.message()));
    }
    List<PlannedStep> steps = new ArrayList<>();
    boolean sliceFollows =
        pending.waiting().contains(Upkeep.Kind.SLICE) && !pending.has(Upkeep.Kind.ALL_VALUES);
    if (pending.hasPassToDo() && !UpkeepPlanner.sliceComesNext(pending)) {
      boolean comparesAll =
          sliceFollows
              && pending.pass() == null
              && SlicePlanner.fitsOneCall(
                  object,
                  RangeReader.estimate(
                      object, table, source, IdRange.ALL, pending.shortRead() != null));
      sliceFollows &= !comparesAll;
      Checkpoint begun =
          UpkeepPlanner.withPassBegun(
              object,
              plan.checkpoint()
                  .with(comparesAll ? pending.plus(Set.of(Upkeep.Kind.ALL_VALUES)) : pending),
              org.now());
      steps.addAll(passSteps(inspector, table, plan, begun));
    }
    if (pending.shortRead() != null) {
      steps.add(step("withheld rows", "the rows that a short read has missed are asked for by Id"));
    }
    if (pending.absentRows() > 0) {
      steps.add(
          step(
              "deletes",
              Plural.of(
                      pending.absentRows(),
                      "row that a reconcile did not find is",
                      "rows that a reconcile did not find are")
                  + " asked for by Id, and deleted if the"
                  + " guard allows it"));
    }
    if (sliceFollows && object.settings().reconcile() != null) {
      steps.add(
          step(
              "slice", "every value of the next slice of the rows is compared, for deepReconcile"));
    }
    return steps;
  }

  private List<PlannedStep> passSteps(
      Inspector inspector, ObjectTable table, SyncPlan plan, Checkpoint begun) {
    PassPlan pass = PassPlan.of(object, begun, source::arrivesMasked);
    Upkeep.Pass underWay = requireNonNull(begun.upkeep().pass());
    IdRange rest = new IdRange(underWay.afterId(), underWay.upToId());
    return List.of(
        new PlannedStep(
            String.join(" and ", Upkeep.NONE.withPass(underWay).pendingNames()),
            reasonFor(pass, plan),
            pass.query().between(rest.after(), rest.upTo()).soql(),
            null,
            List.of()),
        PlannedStep.of(
            "commit each range",
            "that query is read one range of Ids at a time, and each range has a commit of its own",
            inspector.commitStatements(
                table,
                Stage.Use.UPKEEP,
                stage ->
                    new RangeStager(pass, table, stage, source)
                        .changeSet(rest, plan.keepNewerUpTo()))));
  }

  private static String reasonFor(PassPlan pass, SyncPlan plan) {
    List<String> reasons = new ArrayList<>();
    if (plan.checkpoint().upkeep().hasPassToDo()) {
      reasons.add("an earlier run or a restore has left it to do");
    }
    plan.reconcileReasons().forEach(reason -> reasons.add(reason.text()));
    if (!pass.unfilled().isEmpty()) {
      reasons.add("old rows need the values of " + namesOf(pass.unfilled()));
    }
    if (!pass.computed().isEmpty()) {
      reasons.add("no stamp moves with the values of " + namesOf(pass.computed()));
    }
    if (!pass.compared().isEmpty()) {
      reasons.add("values are compared as well as stamps");
    }
    return String.join("; ", reasons);
  }

  private static String namesOf(List<FieldDescription> fields) {
    return fields.stream().map(FieldDescription::name).collect(joining(", "));
  }

  private SyncPlan withAnyGapInDeleteLog(SyncPlan plan) {
    boolean hasGap =
        plan.find(Read.DeleteLog.class)
            .filter(log -> source.readDeleteLog(plan, log, ids -> {}))
            .isPresent();
    return hasGap ? Planner.withGapInDeleteLog(plan) : plan;
  }

  private static PlannedStep byParentsStep(RequiredFilter filter) {
    return step(
        "by parents",
        "if Salesforce refuses that, all rows are read by the Ids of every " + filter.parent());
  }

  /** One that has no query and no statement to show. */
  private static PlannedStep step(String name, String reason) {
    return PlannedStep.of(name, reason, List.of());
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
}
