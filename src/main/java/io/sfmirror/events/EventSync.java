package io.sfmirror.events;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.LockedTable.Completion;
import io.sfmirror.database.Stage;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.events.pubsub.ChangeNotice;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.KeptRows;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.SchemaAligner;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Brings the records that change events have named into their table, between two runs.
 *
 * <p>It is only a shortcut. It leaves the watermark where it is, so the next run reads these
 * changes again, along with those whose events were lost.
 *
 * @param attempt has the object as its last run has left it
 * @param now by Salesforce's clock
 */
record EventSync(Attempt attempt, String orgId, Instant now) {
  /**
   * {@code notShown} are the Ids whose changes the queries did not show yet. {@code problems} are
   * the open ones, if there are rejects, and otherwise none.
   */
  record Result(Counts counts, Set<String> notShown, List<Problem> problems) {}

  /** Empty, with nothing read, if the table needs a whole run first. */
  Optional<Result> run(List<ChangeNotice> notices) {
    ReplicatedObject object = attempt.object();
    try (LockedObject locked = attempt.lock()) {
      LockedTable table = locked.table();
      Checkpoint stored = locked.stored();
      if (stored == null || !isAsLastRunLeftIt(locked, stored)) {
        return Optional.empty();
      }
      Position position = requireNonNull(stored.position());
      try (Stage stage = table.openStage(Stage.Use.SYNC)) {
        NoticeStager stager = new NoticeStager(object, table, stage, attempt.source(), notices);
        Counts counts =
            locked
                .commit(
                    withoutHeldDeletes(stager.stage(now), locked, stored),
                    stage,
                    stored,
                    applied ->
                        new Completion(
                            stored.at(
                                orgId,
                                position.afterCommitBetweenRuns(applied.tableMax(), Instant.now())),
                            applied.counts(),
                            /* run= */ null))
                .counts();
        List<Problem> problems =
            counts.rejected() == 0
                ? List.of()
                : object.settings().openAmong(table.problems().review());
        return Optional.of(new Result(counts, stager.notShown(), problems));
      }
    }
  }

  /**
   * The rows that a new filter leaves out are left to the next run, whose guard judges them
   * together.
   */
  private static ChangeSet withoutHeldDeletes(
      ChangeSet changes, LockedObject locked, Checkpoint stored) {
    return new KeptRows(locked.object(), locked.table())
        .spare(
            stored.deleteContext().filterChanged()
                ? changes.without(ChangeSet.Reason.LEFT_FILTER)
                : changes,
            locked.problems());
  }

  /** Since then, another process may have run with other settings, or someone restored a backup. */
  private boolean isAsLastRunLeftIt(LockedObject locked, Checkpoint stored) {
    ReplicatedObject object = locked.object();
    LockedTable table = locked.table();
    Position position = stored.position();
    return position != null
        && position.scope().equals(object.scope())
        && !stored.isOfAnotherOrg(orgId)
        && new SchemaAligner(object, attempt.features(), warning -> {})
            .isAligned(table, stored, /* allRows= */ false)
        && !table.wasRestored()
        && attempt.features().stream()
            .allMatch(feature -> feature.allowsCommitBetweenRuns(locked, stored))
        && hasExpectedMaximum(table, position);
  }

  /**
   * A run sees from the table's highest watermark that its newest rows are missing, as after a
   * restored backup. Writing a newer row now would hide that.
   */
  private boolean hasExpectedMaximum(LockedTable table, Position position) {
    ReplicatedObject object = attempt.object();
    FieldDescription watermark = object.changeFields().watermark();
    return watermark == null
        || !object.settings().watermark().usesTableMax()
        || Objects.equals(table.max(watermark), position.tableMax());
  }
}
