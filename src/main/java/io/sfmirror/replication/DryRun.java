package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.Intake;
import io.sfmirror.database.Merger;
import io.sfmirror.database.Rejects;
import io.sfmirror.database.TableDesign;
import io.sfmirror.database.TargetTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Counts;
import io.sfmirror.report.SyncResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a sync would send for one object, rendered by the code that would send it. */
final class DryRun {
  private DryRun() {}

  static SyncResult of(Run run, Mapping mapping, SyncOptions options) {
    List<String> warnings = new ArrayList<>();
    try (DatabaseSession session = run.mirror().database().session()) {
      TargetTable table = new TargetTable(session, mapping.table());
      table.leaveUntouched();
      Checkpoint checkpoint =
          Drift.checkpointOf(mapping, table, run.checkpoint(mapping.table().name()));
      Plan plan =
          Plan.of(
              mapping,
              checkpoint,
              table,
              run.now(),
              run.isOtherOrg(checkpoint) ? options.with(SyncOptions.Flag.FULL) : options);
      Stream.ofNullable(plan.gap()).forEach(warnings::add);
      TableDesign design = table.design(false);
      List<String> statements = new ArrayList<>(design.statements());
      table.apply(design);
      Stream.ofNullable(plan.changedIds()).forEach(query -> statements.add(query.soql()));
      statements.add(plan.rows().soql());
      if (plan.start() != null && !plan.emptyTable()) {
        if (plan.compare()) {
          statements.add(mapping.live(mapping.matching(mapping.keyFields())).soql());
        }
        List<FieldDescription> columns =
            new ArrayList<>(
                new Drift(session, mapping, table, warnings::add).unfilled(checkpoint.fields()));
        columns.addAll(plan.refresh() ? mapping.computedFields() : List.of());
        if (!columns.isEmpty()) {
          statements.add(mapping.live(mapping.matching(mapping.withId(columns))).soql());
        }
      }
      Intake intake =
          new Intake(
              mapping.name(),
              table,
              new Rejects(session, mapping.table().name()),
              warnings::add,
              rows -> {});
      statements.addAll(Merger.describe(session, intake));
      Watermark watermark =
          checkpoint.position() == null ? null : Positions.shown(checkpoint.position());
      return new SyncResult(
          run.success(mapping, ExitCode.OK, warnings),
          Counts.NONE,
          plan.start(),
          watermark,
          plan.rows().filter(),
          0,
          Duration.ZERO,
          Instant.now(),
          statements);
    } catch (Failure e) {
      return SyncResult.untouched(run.failure(mapping, warnings, e));
    }
  }
}
