package io.sfmirror.replication;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.DeleteMode;
import io.sfmirror.database.Comparison;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.IdSet;
import io.sfmirror.database.Staging;
import io.sfmirror.database.TargetTable;
import io.sfmirror.database.WorkTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table with Salesforce. The comparison runs in the database, so memory stays flat.
 */
final class ObjectVerify {
  private static final int SAMPLES = 10;
  // With more differences than this, a repair reads the object whole.
  private static final int MOST_TO_FETCH = 20_000;

  record Findings(Verify.Result result, List<String> toFetch) {}

  private final Attempt attempt;
  private final Mapping mapping;
  private final Staging staging;
  private final Checkpoint.@Nullable Position last;

  private ObjectVerify(Attempt attempt, Staging staging) {
    this.attempt = attempt;
    this.mapping = attempt.mapping();
    this.staging = staging;
    Checkpoint checkpoint = attempt.checkpoints().find(mapping.table().name());
    this.last = checkpoint == null ? null : checkpoint.position();
  }

  static Findings compare(Run run, Mapping configured, boolean deep, List<String> warnings) {
    warnings.clear();
    Mapping mapping = comparable(run, configured, warnings);
    Extractor extractor =
        run.mirror().salesforce().extractor(mapping.settings(), run.now(), warnings::add);
    try (Attempt attempt = Attempt.locking(run, mapping, extractor, warnings::add);
        Staging staging = Staging.open(attempt.session(), attempt.intake(), false)) {
      attempt.table().leaveUntouched();
      return new ObjectVerify(attempt, staging).compare(deep, warnings);
    }
  }

  /** Leaves out the fields that the next sync has yet to give a fitting column. */
  private static Mapping comparable(Run run, Mapping mapping, List<String> warnings) {
    try (DatabaseSession session = run.mirror().database().session()) {
      TargetTable table = new TargetTable(session, mapping.table());
      if (!table.exists()) {
        throw Attempt.missingTable(mapping);
      }
      table.requireIdKey();
      List<FieldDescription> unfit = table.design(false).unfilled();
      if (unfit.stream().anyMatch(mapping.keyFields()::contains)) {
        throw Failure.usage(
            "The table "
                + mapping.table().name()
                + " lacks the object's change stamps. Run sync first.");
      }
      if (!unfit.isEmpty()) {
        warnings.add(
            "Not compared, as the next sync adds or changes their columns: "
                + unfit.stream().map(FieldDescription::name).collect(joining(", "))
                + ".");
      }
      return mapping.withFields(
          mapping.table().fields().stream().filter(field -> !unfit.contains(field)).toList());
    }
  }

  private Findings compare(boolean deep, List<String> warnings) {
    List<FieldDescription> fields = deep ? mapping.table().fields() : mapping.keyFields();
    WorkTable org = deep ? staging.rows() : staging.table("keys", fields);
    attempt.stage(org, "", mapping.live(mapping.matching(fields)));
    Comparison comparison = deep ? staging.compareRows(org) : staging.compareKeys(org);
    IdSet live = attempt.table().live();
    IdSet rejected = attempt.rejects().seen();

    IdSet unseen = expected(comparison.missing(), org);
    IdSet unequal = comparison.different();
    IdSet surplus = live.notIn(org.ids()).notIn(rejected);
    long extraOrPending = mapping.settings().deletes() == DeleteMode.IGNORE ? 0 : surplus.count();
    IdSet extra = extraOrPending == 0 ? surplus.among(List.of()) : surplus.notIn(recentlyGone());
    IdSet missing = withoutRecent(unseen, org);
    IdSet different = withoutRecent(unequal, org);

    long missingRows = missing.count();
    long extraRows = extra.count();
    long differentRows = different.count();
    long pending =
        unseen.count() - missingRows + unequal.count() - differentRows + extraOrPending - extraRows;
    // A row that cannot be stored is not equal, whether the table has an older version of it or
    // none.
    IdSet unstored = rejected.notIn(live);
    IdSet outdated = rejected.in(live);
    missingRows += unstored.count();
    differentRows += outdated.count();
    ExitCode code = missingRows + extraRows + differentRows > 0 ? ExitCode.DIFFERENT : ExitCode.OK;
    Map<String, List<String>> samples = new LinkedHashMap<>();
    samples.put("missing", first(SAMPLES, missing, unstored));
    samples.put("extra", first(SAMPLES, extra));
    samples.put("different", first(SAMPLES, different, outdated));
    List<String> columns = differentRows == 0 ? List.of() : comparison.differingColumns(different);
    return new Findings(
        new Verify.Result(
            attempt.run().success(mapping, code, warnings),
            missingRows,
            extraRows,
            differentRows,
            pending,
            samples,
            fieldNames(columns),
            false),
        code == ExitCode.OK
            ? List.of()
            : first(MOST_TO_FETCH, missing, different, unstored, outdated));
  }

  private List<String> fieldNames(List<String> columns) {
    return columns.stream()
        .map(
            column ->
                mapping.object().fieldNames().stream()
                    .filter(column::equalsIgnoreCase)
                    .findFirst()
                    .orElse(column))
        .toList();
  }

  private static List<String> first(int most, IdSet... sets) {
    return Stream.of(sets).flatMap(set -> set.first(most).stream()).limit(most).toList();
  }

  /** Of the rows that the table lacks, those that it is meant to have. */
  private IdSet expected(IdSet missing, WorkTable org) {
    FieldDescription filter = mapping.tracking().filter();
    if (filter != null && !Plan.wantsEveryRow(mapping.settings())) {
      attempt.warn(
          "Missing rows are not counted, as this watermark strategy is for tables that hold only"
              + " some rows. Set 'reconcile' to have them all.");
      return missing.among(List.of());
    }
    Instant startDate = mapping.settings().startDate();
    return filter == null || startDate == null ? missing : missing.in(org.since(filter, startDate));
  }

  private IdSet withoutRecent(IdSet rows, WorkTable org) {
    FieldDescription stamp = mapping.tracking().changeTime();
    return last == null || stamp == null ? rows : rows.notIn(org.since(stamp, last.seenUntil()));
  }

  /** The rows deleted, or edited out of the filter, since the last sync. */
  private IdSet recentlyGone() {
    WorkTable gone = staging.idTable("gone");
    FieldDescription stamp = mapping.tracking().changeTime();
    if (last != null && stamp != null && mapping.tracking().filter() != null) {
      try {
        attempt.stage(
            gone, " (changed Ids)", mapping.allIds().since(stamp, Watermark.of(last.seenUntil())));
      } catch (SalesforceFailure e) {
        if (!e.isFilterRefused()) {
          throw e;
        }
      }
    }
    if (last != null) {
      attempt.stageDeleteLog(gone, last.seenUntil());
    }
    return gone.ids();
  }
}
