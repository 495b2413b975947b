package io.sfmirror.sync;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.ProtectionPlanner;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.report.VerifyResult;
import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.sync.VersionsAndFilesVerify.Faults;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Stage.Content;
import io.sfmirror.target.StagedRows;
import io.sfmirror.target.Target;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table with Salesforce, and changes none of its rows. The comparison runs in the
 * database, so memory stays flat.
 */
public final class ObjectVerify {
  private static final int SAMPLES = 10;
  // With more differences than this, a repair reads the object whole.
  private static final int MOST_TO_READ_BY_ID = 20_000;

  /**
   * The differences, and the Ids of rows to read again. With {@code hasMoreToRead}, those may be
   * only the first of them.
   */
  public record Findings(VerifyResult result, List<String> toRead, boolean hasMoreToRead) {}

  private final ReplicatedObject object;
  private final Source source;
  private final Tally tally;

  public ObjectVerify(ReplicatedObject object, Source source, Tally tally) {
    this.object = object;
    this.source = source;
    this.tally = tally;
  }

  /** {@code deep} compares every value, and not only Ids and stamps. */
  public Findings run(Target target, boolean deep) {
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      Checkpoint checkpoint = table.checkpoint();
      List<FieldDescription> comparable = comparableFields(table, checkpoint);
      List<FieldDescription> fields = deep ? comparable : object.idAndStamps();
      try (Stage stage = table.openStage(Stage.Use.VERIFY)) {
        Position last = checkpoint == null ? null : checkpoint.position();
        Differences differences =
            new Differences(
                object,
                table,
                stage,
                stage.table(deep ? Content.WHOLE_ROWS : Content.IDS_AND_STAMPS, fields));
        Optional<ReadByParents> byParents = ReadByParents.of(object, stage, source);
        Query query = object.liveRows(fields);
        boolean isComplete =
            source.deliversAll(
                () ->
                    byParents.ifPresentOrElse(
                        read -> read.stage(differences.org(), query),
                        () -> source.stage(differences.org(), "", query)));
        IdSet absent =
            !isComplete
                ? table.liveRows().among(List.of())
                : byParents
                    .map(read -> read.coveredRows(table).notIn(differences.inSalesforce()))
                    .orElseGet(() -> differences.absent(IdRange.ALL));
        VersionsAndFilesVerify copies =
            new VersionsAndFilesVerify(object, table, checkpoint, tally);
        return count(
            differences,
            last == null ? null : last.seenUntil(),
            absent,
            copies.ofVersions(differences.inSalesforce(), MOST_TO_READ_BY_ID),
            deep ? copies.ofFiles(differences.inSalesforce(), MOST_TO_READ_BY_ID) : Faults.NONE);
      }
    }
  }

  /** Leaves out the fields that the next sync has yet to give a fitting column, or to hash. */
  private List<FieldDescription> comparableFields(
      ReadOnlyTable table, @Nullable Checkpoint stored) {
    if (!table.exists()) {
      throw Planning.missingTable(object);
    }
    table.requireUniqueIds();
    List<FieldDescription> unfilled = table.alignment(false, List.of()).unfilled();
    List<ProtectionPlanner.Step> toProtect =
        ProtectionPlanner.of(object, StoredCheckpoint.toGoBy(object, table, stored)).changes();
    List<FieldDescription> unfit =
        object.fields().stream()
            .filter(
                field ->
                    unfilled.contains(field)
                        || toProtect.stream().anyMatch(step -> field.is(step.field())))
            .toList();
    if (unfit.stream().anyMatch(object.idAndStamps()::contains)) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table " + object.table().name() + " lacks the object's change stamps.",
          "Run sync first.");
    }
    if (!unfit.isEmpty()) {
      tally.warn(
          unfit.stream()
              .map(FieldDescription::name)
              .collect(
                  joining(
                      ", ",
                      "Not compared, as the next sync adds or changes their columns: ",
                      ".")));
    }
    return object.fields().stream().filter(field -> !unfit.contains(field)).toList();
  }

  /**
   * A row that has changed since {@code lastSync} is pending: the next sync is expected to bring
   * it. After a sync at 10:00, a row that differs and is stamped 10:05 is pending; one that is
   * stamped 09:00 is different.
   */
  private Findings count(
      Differences differences,
      @Nullable Instant lastSync,
      IdSet absent,
      Faults versions,
      Faults files) {
    IdSet live = differences.table().liveRows();
    IdSet rejected = differences.stage().rejectedNow();
    IdSet none = live.among(List.of());

    IdSet missingOrPending = countsMissingRows() ? differences.missing() : none;
    IdSet differentOrPending = differences.different();
    IdSet extraOrPending =
        object.settings().deletes().appliesDeletes() ? absent.notIn(rejected) : none;
    long extraOrPendingRows = extraOrPending.count();

    FieldDescription stamp = object.changeFields().changeTime();
    IdSet changedSince =
        lastSync == null || stamp == null ? none : differences.org().since(stamp, lastSync);
    IdSet extra =
        extraOrPendingRows == 0
            ? none
            : extraOrPending.notIn(
                lastSync == null ? none : goneSince(lastSync, differences.stage()));
    IdSet missing = missingOrPending.notIn(changedSince);
    IdSet different = differentOrPending.notIn(changedSince);
    long missingRows = missing.count();
    long extraRows = extra.count();
    long differentRows = different.count();
    long pending =
        missingOrPending.count()
            - missingRows
            + differentOrPending.count()
            - differentRows
            + extraOrPendingRows
            - extraRows;

    // A row that cannot be stored is not equal, whether the table has an older copy of it or
    // none.
    IdSet neverStored = rejected.notIn(live);
    IdSet outdated = rejected.in(live);
    missingRows += neverStored.count();
    differentRows += outdated.count();

    IdSet duplicates = differences.table().duplicateIds();
    long duplicateIds = duplicates.count();
    boolean equal =
        missingRows + extraRows + differentRows + duplicateIds + versions.count() + files.count()
            == 0;
    Map<String, List<String>> samples = new LinkedHashMap<>();
    samples.put("missing", first(SAMPLES, missing, neverStored));
    samples.put("extra", first(SAMPLES, extra));
    samples.put("different", first(SAMPLES, different, outdated));
    if (duplicateIds > 0) {
      samples.put("duplicates", first(SAMPLES, duplicates));
    }
    addSamples(samples, "versions", versions);
    addSamples(samples, "files", files);
    List<String> toRead =
        equal
            ? List.of()
            : toRead(versions, files, missing, different, neverStored, outdated, duplicates);

    return new Findings(
        new VerifyResult(
            tally.completed(equal ? null : Code.ROWS_DIFFER),
            missingRows,
            extraRows,
            differentRows,
            duplicateIds,
            pending,
            versions.count(),
            files.count(),
            samples,
            differentRows == 0 ? List.of() : differingFields(differences, different),
            false),
        toRead,
        toRead.size() == MOST_TO_READ_BY_ID);
  }

  /** The Ids that a repair asks Salesforce for. */
  private static List<String> toRead(Faults versions, Faults files, IdSet... wrongRows) {
    return Stream.of(first(MOST_TO_READ_BY_ID, wrongRows), versions.toRead(), files.toRead())
        .flatMap(List::stream)
        .distinct()
        .limit(MOST_TO_READ_BY_ID)
        .toList();
  }

  private static List<String> differingFields(Differences differences, IdSet rows) {
    return differences.stage().compareWithTarget(differences.org()).differingColumns(rows).stream()
        .map(
            column -> requireNonNullElse(differences.table().columnNames().fieldOf(column), column))
        .toList();
  }

  private static void addSamples(Map<String, List<String>> samples, String kind, Faults faults) {
    if (faults.count() > 0) {
      samples.put(kind, faults.ids().stream().limit(SAMPLES).toList());
    }
  }

  private boolean countsMissingRows() {
    boolean counts =
        object.changeFields().filter() == null || WatermarkRule.wantsEveryRow(object.settings());
    if (!counts) {
      tally.warn(
          "Missing rows are not counted, as this watermark strategy is for tables that hold only"
              + " some rows. Set 'reconcile' to have them all.");
    }
    return counts;
  }

  /** The rows that may have been deleted, or edited out of {@code where}, since then. */
  private IdSet goneSince(Instant lastSync, Stage stage) {
    StagedRows gone = stage.idTable(Content.DELETED_IDS);
    FieldDescription stamp = object.changeFields().changeTime();
    try {
      if (stamp != null && object.changeFields().filter() != null) {
        source.stage(gone, " (changed Ids)", object.allIds().since(stamp, Watermark.of(lastSync)));
      }
    } catch (SalesforceFailure e) {
      if (!e.isFilterRefused()) {
        throw e;
      }
    }
    source.stageDeleteLog(gone, object, lastSync);
    return gone.checkedIds();
  }

  private static List<String> first(int most, IdSet... sets) {
    return Stream.of(sets).flatMap(set -> set.first(most).stream()).limit(most).toList();
  }
}
