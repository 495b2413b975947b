package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.rows.ChangeNotice;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Target;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Brings the records that change events have named into their table, between two runs.
 *
 * <p>It is only a shortcut. It leaves the watermark where it is, so the next run reads these
 * changes again, along with those whose events were lost.
 */
public final class EventSync {
  /**
   * {@code notShown} are the Ids whose changes the queries did not show yet. {@code problems} are
   * the open ones, if there are rejects, and otherwise none.
   */
  public record Result(Counts counts, Set<String> notShown, List<Problem> problems) {}

  private final ReplicatedObject object;
  private final DataPolicy policy;
  private final String orgId;
  private final Instant now;
  private final Source source;
  private final Consumer<String> warnings;

  /** The object is as its last run has left it. {@code now} is by Salesforce's clock. */
  public EventSync(
      ReplicatedObject object,
      DataPolicy policy,
      String orgId,
      Instant now,
      Source source,
      Consumer<String> warnings) {
    this.object = object;
    this.policy = policy;
    this.orgId = orgId;
    this.now = now;
    this.source = source;
    this.warnings = warnings;
  }

  /** Empty, with nothing read, if the table needs a whole run first. */
  public Optional<Result> run(Target target, List<ChangeNotice> notices) {
    try (LockedTable table = target.lock(object.table(), warnings)) {
      Checkpoint stored = table.checkpoint();
      if (stored == null || !isAsLastRunLeftIt(table, stored)) {
        return Optional.empty();
      }
      Position position = requireNonNull(stored.position());
      try (Stage stage = table.openStage(Stage.Use.SYNC)) {
        NoticeStager stager = new NoticeStager(object, table, stage, source, notices);
        ChangeSet changes =
            new History(object, source, now)
                .addTo(withoutHeldDeletes(stager.stage(now), table, stored), stage, stored);
        LockedTable.Applied applied =
            table.commitBetweenRuns(
                changes,
                written ->
                    stored.at(orgId, position.afterEvents(written.tableMax(), Instant.now())));
        List<Problem> problems =
            applied.counts().rejected() == 0
                ? List.of()
                : object.settings().openAmong(table.problems().review());
        return Optional.of(new Result(applied.counts(), stager.notShown(), problems));
      }
    }
  }

  /**
   * The rows that a new filter leaves out are left to the next run, whose guard judges them
   * together.
   */
  private ChangeSet withoutHeldDeletes(ChangeSet changes, LockedTable table, Checkpoint stored) {
    return new KeptRows(object, table)
        .spare(
            stored.deleteMarks().filterChanged()
                ? changes.without(ChangeSet.Reason.LEFT_FILTER)
                : changes,
            new Problems(table.problems(), object.settings(), /* isUpgrade= */ false));
  }

  /** Since then, another process may have run with other settings, or someone restored a backup. */
  private boolean isAsLastRunLeftIt(LockedTable table, Checkpoint stored) {
    Position position = stored.position();
    return position != null
        && position.scope().equals(object.scope())
        && !stored.isOfAnotherOrg(orgId)
        && new SchemaAligner(object, policy, warning -> {})
            .isAligned(table, stored, /* allRows= */ false)
        && !table.wasRestored()
        && table.pendingErasures().isEmpty()
        && History.hasAllVersions(object, table, stored)
        && hasExpectedMaximum(table, position);
  }

  /**
   * A run sees from the table's highest watermark that its newest rows are missing, as after a
   * restored backup. Writing a newer row now would hide that.
   */
  private boolean hasExpectedMaximum(LockedTable table, Position position) {
    FieldDescription watermark = object.changeFields().watermark();
    return watermark == null
        || !WatermarkRule.of(object.settings().watermark()).usesTableMax()
        || Objects.equals(table.max(watermark), position.tableMax());
  }
}
