package io.sfmirror.verify;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.merge.Comparison;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.report.VerifyResult.Evidence;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.Differences;
import io.sfmirror.sync.FeatureReports.Faults;
import io.sfmirror.sync.FeatureReports.VerifyContext;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.ReadByParents;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.SchemaAligner;
import io.sfmirror.sync.Source;
import io.sfmirror.sync.StoredCheckpoint;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table with Salesforce, and changes none of its rows. The comparison runs in the
 * database, so memory stays flat. What it finds is stored as problems.
 */
public final class ObjectVerify {
  private static final int SAMPLES = 10;
  // With more differences than this, a repair reads the object whole.
  private static final int MOST_TO_READ_BY_ID = Extent.MOST_ITEMS;

  /**
   * How to compare.
   *
   * @param deep whether every value is compared, and not only Ids and stamps
   * @param maxLag for how long after a sync the changes since then count as pending; null for two
   *     days beyond the object's own interval
   */
  public record Options(boolean deep, @Nullable Duration maxLag) {
    Duration maxLagOf(ReplicatedObject object) {
      return maxLag != null
          ? maxLag
          : Duration.ofDays(2)
              .plus(requireNonNullElse(object.settings().every().longest(), Duration.ZERO));
    }
  }

  /** The differences, and the rows that a repair reads again. */
  public record Findings(VerifyResult result, Extent toRepair) {}

  /** The rows in which the table and Salesforce disagree. Rejects are in none of the sets. */
  private record Disagreement(IdSet missing, IdSet extra, IdSet different) {
    long count() {
      return missing.count() + extra.count() + different.count();
    }
  }

  private final Attempt attempt;
  private final ReplicatedObject object;
  private final Source source;
  private final RunReport report;
  private final Options options;
  private final String orgId;
  private final Instant now;

  /** {@code now} is Salesforce's clock at the start of the command. */
  ObjectVerify(Attempt attempt, Options options, String orgId, Instant now) {
    this.object = attempt.object();
    this.attempt = attempt;
    this.source = attempt.source();
    this.report = attempt.report();
    this.options = options;
    this.orgId = orgId;
    this.now = now;
  }

  Findings run() {
    try (LockedObject locked = attempt.lock()) {
      LockedTable table = locked.table();
      Checkpoint checkpoint = StoredCheckpoint.effective(object, table, locked.stored());
      VerifyScope scope =
          new VerifyScope(
              object,
              new SchemaAligner(attempt).pendingChanges(checkpoint),
              table,
              checkpoint,
              source,
              options.deep,
              report::warn);
      try (Stage stage = table.openStage(Stage.Use.VERIFY)) {
        Differences differences =
            new Differences(
                object,
                table,
                stage,
                stage.table(
                    options.deep ? Content.WHOLE_ROWS : Content.IDS_AND_STAMPS, scope.fields()));
        Optional<ReadByParents> byParents = ReadByParents.of(object, stage, source);
        Query query = object.liveRows(scope.fields());
        long withheld =
            source.countWithheldRows(
                () ->
                    byParents.ifPresentOrElse(
                        read -> read.stage(differences.org(), query),
                        () -> source.stage(differences.org(), "", query)));
        IdSet absent =
            withheld > 0
                ? table.liveRows().among(List.of())
                : byParents
                    .map(read -> read.coveredRows(table).notIn(differences.inSalesforce()))
                    .orElseGet(() -> differences.absent(IdRange.ALL));
        scope.leaveOutRows(
            withheld,
            "Salesforce counts them and does not deliver them, so no row counts as extra");
        scope.leaveOutRows(differences.org().erasedRows(), "erased");
        byParents.ifPresent(
            read ->
                scope.leaveOutRows(
                    table
                        .liveRows()
                        .notIn(read.coveredRows(table))
                        .notIn(differences.inSalesforce())
                        .count(),
                    "their parents were not read"));

        Comparing comparing = new Comparing(locked, checkpoint, scope, differences, absent);
        Findings findings = comparing.findings();
        // A table that no run has filled has no problems yet. Its first sync reconciles it.
        if (checkpoint.position() != null) {
          new VerifyProblems(locked)
              .store(checkpoint, named(withheld, differences), comparing.wrongRows(), options.deep);
        }
        return findings;
      }
    }
  }

  /** The withheld rows' Ids are known if the table has just that many rows that did not come. */
  private static Extent named(long withheld, Differences differences) {
    IdSet lacking = differences.absent(IdRange.ALL);
    return new Extent(
        withheld,
        withheld > 0 && lacking.count() == withheld
            ? lacking.next(null, Extent.MOST_ITEMS)
            : List.of());
  }

  /** One comparison, once Salesforce's side is staged. */
  private final class Comparing {
    private final LockedTable table;
    private final Checkpoint checkpoint;
    private final VerifyScope scope;
    private final Differences differences;
    private final IdSet none;
    private final Disagreement all;
    // Those rows of it that have not changed since the last sync, and so will not be in the next
    // window.
    private final Disagreement unchanged;
    private final boolean isOverdue;
    private final IdSet duplicates;
    private final List<Faults> ofCopies;

    Comparing(
        LockedObject locked,
        Checkpoint checkpoint,
        VerifyScope scope,
        Differences differences,
        IdSet absent) {
      this.table = locked.table();
      this.checkpoint = checkpoint;
      this.scope = scope;
      this.differences = differences;
      this.none = table.liveRows().among(List.of());
      this.all =
          new Disagreement(
              countsMissingRows() ? differences.missing() : none,
              object.settings().deletes().appliesDeletes()
                  ? absent.notIn(differences.stage().rejectedNow())
                  : none,
              differences.different());
      Instant lastSync = checkpoint.position() == null ? null : checkpoint.position().seenUntil();
      // A row's stamp shows only its latest change. After a long pause, it may have had others that
      // are far older.
      this.isOverdue = lastSync != null && lastSync.plus(options.maxLagOf(object)).isBefore(now);
      this.unchanged = lastSync == null ? all : withoutChangesSince(lastSync);
      this.duplicates = table.duplicateIds();
      VerifyContext context =
          new VerifyContext(
              locked,
              differences.inSalesforce(),
              options.deep,
              MOST_TO_READ_BY_ID,
              scope::leaveOutAndWarn);
      this.ofCopies =
          attempt.features().stream().flatMap(feature -> feature.verify(context).stream()).toList();
    }

    private long faultsOfCopies() {
      return ofCopies.stream().mapToLong(Faults::count).sum();
    }

    private boolean countsMissingRows() {
      boolean counts =
          object.changeFields().filter() == null || WatermarkRule.wantsEveryRow(object.settings());
      if (!counts) {
        scope.leaveOutAndWarn(
            "missing rows",
            "this watermark strategy is for tables that hold only some rows, unless 'reconcile' is"
                + " set");
      }
      return counts;
    }

    /**
     * After a sync at 10:00, a row that differs and is stamped 10:05 is left out. One that is
     * stamped 09:00 stays.
     */
    private Disagreement withoutChangesSince(Instant lastSync) {
      FieldDescription stamp = object.changeFields().changeTime();
      IdSet changed = stamp == null ? none : differences.org().since(stamp, lastSync);
      return new Disagreement(
          all.missing.notIn(changed),
          all.extra.count() == 0 ? none : all.extra.notIn(goneSince(lastSync)),
          all.different.notIn(changed));
    }

    /** The rows that may have been deleted, or edited out of {@code where}, since then. */
    private IdSet goneSince(Instant lastSync) {
      WorkTable gone = differences.stage().idTable(Content.DELETED_IDS);
      FieldDescription stamp = object.changeFields().changeTime();
      try {
        if (stamp != null && object.changeFields().filter() != null) {
          source.stage(
              gone, " (changed Ids)", object.allIds().since(stamp, Watermark.of(lastSync)));
        }
      } catch (SalesforceFailure e) {
        if (!e.isFilterRefused()) {
          throw e;
        }
      }
      source.stageDeleteLog(gone, object, lastSync);
      return gone.checkedIds();
    }

    /** What does not count is pending: the next sync is expected to bring it. */
    private Disagreement counted() {
      return isOverdue ? all : unchanged;
    }

    Findings findings() {
      Disagreement counted = counted();
      // A row that cannot be stored is not equal, whether the table has an older copy of it or
      // none.
      IdSet rejected = differences.stage().rejectedNow();
      IdSet neverStored = rejected.notIn(table.liveRows());
      IdSet outdated = rejected.in(table.liveRows());
      long missing = counted.missing.count();
      long extra = counted.extra.count();
      long different = counted.different.count();
      long pending = all.count() - missing - extra - different;
      missing += neverStored.count();
      different += outdated.count();
      long duplicateIds = duplicates.count();
      long total = missing + extra + different + duplicateIds + faultsOfCopies();
      scope.leaveOutRows(pending, "changed since the last sync, which is within --max-lag");
      if (isOverdue && total > 0) {
        report.warn(
            "Its last sync is older than --max-lag, so the changes since then count as"
                + " differences.");
      }

      Map<String, List<String>> samples = new LinkedHashMap<>();
      samples.put("missing", first(SAMPLES, counted.missing, neverStored));
      samples.put("extra", first(SAMPLES, counted.extra));
      samples.put("different", first(SAMPLES, counted.different, outdated));
      if (duplicateIds > 0) {
        samples.put("duplicates", first(SAMPLES, duplicates));
      }
      for (Faults faults : ofCopies) {
        if (faults.count() > 0) {
          samples.put(faults.follower(), faults.ids().stream().limit(SAMPLES).toList());
        }
      }
      Evidence evidence =
          new Evidence(
              orgId,
              now,
              options.deep,
              differences.inSalesforce().count() + rejected.count(),
              scope.columns(),
              scope.leftOut());
      return new Findings(
          new VerifyResult(
              report.completed(total == 0 ? null : Code.ROWS_DIFFER),
              missing,
              extra,
              different,
              duplicateIds,
              pending,
              ofCopies.stream().collect(toMap(Faults::follower, Faults::count)),
              samples,
              different == 0 ? List.of() : differingFields(counted.different),
              false,
              evidence),
          new Extent(
              total,
              total == 0
                  ? List.of()
                  : toRead(unchanged.missing, unchanged.different, neverStored, outdated)));
    }

    /**
     * The differences that are a problem, with the Ids that the next sync has to read again.
     * Computed fields are expected to lag until their refresh. Rejects, back-fills and held deletes
     * are known already.
     */
    Extent wrongRows() {
      List<FieldDescription> lagging =
          Stream.concat(
                  object.computedFields().stream(),
                  object.unfilledFields(checkpoint.filledFields()).stream())
              .toList();
      List<String> columns =
          scope.fields().stream()
              .filter(field -> !lagging.contains(field))
              .map(field -> table.columnNames().of(field.name()))
              .toList();
      IdSet wrongValues =
          columns.size() == scope.fields().size()
              ? all.different
              : new Comparison(differences.org()).differentIn(columns);
      IdSet rejects = differences.stage().rejectedEarlier();
      Disagreement counted = counted();
      long rows =
          new Disagreement(
                      counted.missing.notIn(rejects),
                      counted.extra.notIn(table.absentList().ids()).notIn(table.markedAsDeleted()),
                      counted.different.in(wrongValues).notIn(rejects))
                  .count()
              + duplicates.count()
              + faultsOfCopies();
      return new Extent(
          rows,
          rows == 0
              ? List.of()
              : toRead(
                  unchanged.missing.notIn(rejects),
                  unchanged.different.in(wrongValues).notIn(rejects)));
    }

    /** Extra rows are left to a reconcile, and changed ones to the window. */
    private List<String> toRead(IdSet... wrongRows) {
      return Stream.concat(
              Stream.of(first(MOST_TO_READ_BY_ID, wrongRows), duplicates.first(MOST_TO_READ_BY_ID)),
              ofCopies.stream().map(Faults::toRead))
          .flatMap(List::stream)
          .toList();
    }

    private List<String> differingFields(IdSet rows) {
      return new Comparison(differences.org())
          .differingColumns(rows).stream()
              .map(column -> requireNonNullElse(table.columnNames().fieldOf(column), column))
              .toList();
    }
  }

  private static List<String> first(int most, IdSet... sets) {
    return Stream.of(sets).flatMap(set -> set.first(most).stream()).limit(most).toList();
  }
}
