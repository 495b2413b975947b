package io.sfmirror.config;

import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one object, with the defaults filled in. A null interval means off.
 *
 * @param deletesSetIn where {@code deletes} has its value from
 * @param indexes fields to index, among which the word {@code lookups} stands for all lookups
 * @param largeExtract from how many rows Bulk is used, and a first load goes straight to the target
 * @param bulkTimeout how long a Bulk job may take before SOAP takes over
 * @param upkeepRows the most rows that upkeep reads between two commits
 * @param deepReconcile within what time the reconciles compare every value of every row
 * @param every how often the scheduler syncs it
 * @param eventInterval the least time between two reads for change events; null without {@code
 *     events}
 * @param history null unless the rows' versions are kept
 * @param blobs the place for the contents of base64 fields; null if those are left out
 * @param namedFields fields that this very object's entry names, so that a typo can be reported;
 *     lists from the defaults or a pattern apply only where the fields exist
 * @param accept the kinds of problem that are accepted in advance
 */
public record ObjectSettings(
    boolean enabled,
    Strategy watermark,
    Duration lookback,
    DeleteMode deletes,
    SetIn deletesSetIn,
    MassDelete massDelete,
    Api api,
    int largeExtract,
    Duration bulkTimeout,
    int upkeepRows,
    @Nullable Duration formulaRefresh,
    @Nullable Duration reconcile,
    @Nullable Duration deepReconcile,
    @Nullable Duration window,
    Pace every,
    @Nullable Duration eventInterval,
    @Nullable HistorySettings history,
    @Nullable StoreLocation blobs,
    @Nullable Instant startDate,
    @Nullable String watermarkField,
    @Nullable String where,
    @Nullable String table,
    List<String> fields,
    List<String> excludeFields,
    List<String> refreshFields,
    List<String> indexes,
    List<String> namedFields,
    Set<ProblemKind> accept,
    S3Config s3) {
  public static final String LOOKUPS = "lookups";

  /**
   * Whether the rows that {@code deletes: flag} has kept stay. Taking that key out must not be
   * enough to destroy them, not even if it uncovers a {@code deletes: remove} under the defaults.
   */
  public boolean keepsFlaggedRows(SetIn flagWasSetIn) {
    return !deletes.removesRows()
        || deletesSetIn == SetIn.NOWHERE
        || deletesSetIn.compareTo(flagWasSetIn) < 0;
  }

  /** Whether deletes are ignored only because they were before {@code deletes} left the config. */
  public boolean stillIgnoresDeletes() {
    return deletes == DeleteMode.IGNORE && deletesSetIn == SetIn.NOWHERE;
  }

  public ObjectSettings with(DeleteMode mode) {
    return new ObjectSettings(
        enabled,
        watermark,
        lookback,
        mode,
        deletesSetIn,
        massDelete,
        api,
        largeExtract,
        bulkTimeout,
        upkeepRows,
        formulaRefresh,
        reconcile,
        deepReconcile,
        window,
        every,
        eventInterval,
        history,
        blobs,
        startDate,
        watermarkField,
        where,
        table,
        fields,
        excludeFields,
        refreshFields,
        indexes,
        namedFields,
        accept,
        s3);
  }

  /** Whether the config accepts it in advance, or someone has since it came up. */
  public boolean accepts(Problem problem) {
    return accept.contains(problem.kind()) || problem.isAccepted();
  }

  /** Those that every check reports. A paused object has none. */
  public List<Problem> openAmong(List<Problem> problems) {
    return problems.stream().filter(problem -> enabled && !accepts(problem)).toList();
  }

  public boolean followsEvents() {
    return enabled && eventInterval != null;
  }

  public boolean indexesLookups() {
    return indexes.stream().anyMatch(LOOKUPS::equalsIgnoreCase);
  }

  /** The fields in all of its lists, its own and those that it has from the defaults. */
  public List<String> listedFields() {
    return Stream.of(fields, excludeFields, refreshFields, indexes)
        .flatMap(List::stream)
        .filter(name -> !name.equalsIgnoreCase(LOOKUPS))
        .toList();
  }
}
