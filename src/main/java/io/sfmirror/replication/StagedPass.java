package io.sfmirror.replication;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.database.Comparison;
import io.sfmirror.database.IdSet;
import io.sfmirror.database.Merger;
import io.sfmirror.database.Staging;
import io.sfmirror.database.TargetTable;
import io.sfmirror.database.WorkTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.report.Counts;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The usual pass over an object: stage all that has changed, then apply it in one transaction. */
final class StagedPass {
  private final Attempt attempt;
  private final Mapping mapping;
  private final Plan plan;
  private final SyncOptions options;
  private final Staging staging;
  private final WorkTable rows;
  private final Deletions deletions;
  private @Nullable WorkTable changed;
  private @Nullable WorkTable keys;
  private @Nullable WorkTable refreshed;
  private boolean compared;
  private long extracted;

  StagedPass(Attempt attempt, Plan plan, SyncOptions options, Staging staging) {
    this.attempt = attempt;
    this.mapping = attempt.mapping();
    this.plan = plan;
    this.options = options;
    this.staging = staging;
    this.rows = staging.rows();
    this.deletions = new Deletions(attempt, staging);
  }

  /** Reads from Salesforce. The target is not changed, apart from columns that need widening. */
  void stage(
      long expected,
      Probe.@Nullable Deletes probed,
      List<FieldDescription> unfilled,
      List<String> wanted) {
    Query changedIds = plan.changedIds();
    if (changedIds != null) {
      // Before the rows: one that enters the filter in between must not count as having left it.
      changed = staging.idTable("changed");
      attempt.stage(changed, " (changed Ids)", changedIds, expected);
    }
    extracted += attempt.stage(rows, "", plan.rows(), expected);
    compared = plan.compare();
    if (plan.start() != null) {
      attempt
          .rejects()
          .ids()
          .notIn(attempt.rejects().seen())
          .notIn(rows.ids())
          .forEachPage(this::fetch);
      fetch(wanted);
    }
    Checkpoint.Position last = plan.last();
    if (plan.deletedSince() != null && last != null) {
      compared =
          deletions
              .readLog(plan.deletedSince(), probed, rows.ids())
              .hasGapSince(last.reconciledAt());
    }
    if (plan.start() != null && !plan.emptyTable()) {
      // A stamp filled in on its own would make a stale row look current.
      compared |= unfilled.stream().anyMatch(mapping.tracking().fields()::contains);
      // A row that is out of sight now would keep its empty column for good, as its stamp stays
      // equal.
      compared |= !unfilled.isEmpty() && mapping.settings().reconcile() != null;
      if (compared) {
        reconcile();
      }
      if (compared && unfilled.isEmpty()) {
        attempt.table().incomplete().forEach(ids -> unstaged(ids).forEachPage(this::fetch));
      }
      refresh(
          Stream.concat(
                  unfilled.stream(),
                  plan.refresh() ? mapping.computedFields().stream() : Stream.of())
              .toList());
    }
    if (mapping.settings().deletes() != DeleteMode.IGNORE
        && !options.has(SyncOptions.Flag.ALLOW_MASS_DELETE)) {
      absent().ifPresent(deletions::guard);
    }
  }

  private void fetch(List<String> ids) {
    if (!ids.isEmpty()) {
      Query query = mapping.matching(mapping.table().fields());
      extracted += rows.load(sink -> attempt.extractor().readIds(query, ids, sink));
    }
  }

  /** Compares (Id, stamp) pairs, and stages the rows that are missing or out of date. */
  private void reconcile() {
    WorkTable pairs = staging.table("keys", mapping.keyFields());
    keys = pairs;
    attempt.stage(pairs, " (Ids and stamps)", mapping.live(mapping.matching(mapping.keyFields())));
    Comparison comparison = staging.compareKeys(pairs);
    IdSet different = comparison.different();
    if (plan.fetchMissing()) {
      Instant startDate = mapping.settings().startDate();
      IdSet missing =
          startDate == null
              ? comparison.missing()
              : comparison
                  .missing()
                  .in(pairs.since(requireNonNull(mapping.tracking().filter()), startDate));
      long behind = unstaged(missing).count() + unstaged(different).count();
      // Reading everything through Bulk then takes fewer calls than asking by Id.
      if (behind >= mapping.settings().largeExtract() && behind * 10 > pairs.ids().count()) {
        Query all =
            mapping.since(
                mapping.live(mapping.matching(mapping.table().fields())),
                Plan.floor(mapping.settings()));
        extracted += attempt.stage(rows, "", all);
      }
      unstaged(missing).forEachPage(this::fetch);
    }
    unstaged(different).forEachPage(this::fetch);
  }

  /** Reads the Id and these columns alone, for every row. */
  private void refresh(List<FieldDescription> columns) {
    if (columns.isEmpty()) {
      return;
    }
    List<FieldDescription> fields = mapping.withId(columns);
    WorkTable partial = staging.table("fields", fields);
    refreshed = partial;
    attempt.stage(
        partial, " (" + (fields.size() - 1) + " columns)", mapping.live(mapping.matching(fields)));
    staging.compareFields(partial).forEachInexact(this::fetch);
  }

  private IdSet unstaged(IdSet ids) {
    return ids.notIn(rows.ids()).notIn(attempt.rejects().seen());
  }

  /** The rows that a comparison of all Ids did not find, if one was made. */
  private Optional<IdSet> absent() {
    IdSet unread = unstaged(attempt.table().live());
    return compared
        ? Optional.of(keys == null ? unread : unread.notIn(keys.ids()))
        : Optional.empty();
  }

  boolean compared() {
    return compared;
  }

  @Nullable Watermark highestProcessed() {
    FieldDescription filter = mapping.tracking().filter();
    return filter == null ? null : rows.max(filter);
  }

  /** Runs inside the transaction. */
  Counts apply() {
    TargetTable table = attempt.table();
    Merger merger = new Merger(attempt.session(), table, staging);

    Counts counts =
        new Counts(extracted, 0, 0, 0, 0).then(merger.delete(deletions.logged().notIn(rows.ids())));
    if (changed != null) {
      counts = counts.then(merger.delete(unstaged(changed.ids())));
    }
    counts = counts.then(absent().map(merger::delete).orElse(Counts.NONE));
    if (compared && mapping.settings().deletes() == DeleteMode.REMOVE) {
      // Rows flagged under an earlier setting.
      counts = counts.then(merger.delete(unstaged(table.flagged())));
    }
    if (refreshed != null) {
      counts = counts.then(merger.mergeFields(refreshed, rows.ids()));
    }
    long stale = options.has(SyncOptions.Flag.OVERWRITE_NEWER) ? 0 : merger.discardStale(rows);
    if (stale > 0) {
      attempt.warn(
          stale
              + " rows were left alone, as the table has a newer stamp for them than Salesforce"
              + " sent. To overwrite them, run verify --repair.");
    }
    counts = counts.then(merger.mergeRows(rows));
    attempt.rejects().forgetUnseen();
    return counts;
  }
}
