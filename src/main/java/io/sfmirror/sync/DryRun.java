package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.plan.Planner;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.report.SyncResult;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says what {@link ObjectSync} would do. The alignment, the plan and the change set come from the
 * code that it uses, and none is carried out.
 */
public final class DryRun {
  private final ReplicatedObject object;
  private final SchemaAligner aligner;
  private final Planning planning;
  private final Source source;
  private final Tally tally;

  public DryRun(Approach approach, OrgFacts org, Source source, Tally tally) {
    this.object = approach.object();
    this.aligner = new SchemaAligner(object, tally::warn);
    this.planning = new Planning(approach, org, source);
    this.source = source;
    this.tally = tally;
  }

  public SyncResult run(Target target, @Nullable Checkpoint stored, SyncRequest request) {
    try (Inspector inspector = target.inspect()) {
      ReadOnlyTable table = inspector.table(object.table());
      SchemaAligner.Alignment alignment = aligner.prepare(table, stored);
      SyncPlan plan = withAnyGapInDeleteLog(planning.plan(table, alignment.checkpoint(), request));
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
      plan.reads().forEach(read -> steps.add(readStep(plan, read)));
      if (plan.find(Read.DirectLoad.class).isEmpty()) {
        steps.add(
            sqlStep(
                "stage and commit",
                "the reads fill work tables, and one commit applies them. A run skips the"
                    + " statements for any work table that stays empty",
                inspector.commitStatements(
                    table, stage -> new Stager(object, table, stage, source).changeSet(plan))));
      }
      for (FieldDescription field : aligner.pendingRetypes(alignment.checkpoint())) {
        steps.add(
            sqlStep(
                "retype",
                field.name() + " takes its new type, if all of its values fit",
                table.retyping(field).statements()));
      }
      return tally.dryRun(alignment.checkpoint().position(), steps);
    }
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
