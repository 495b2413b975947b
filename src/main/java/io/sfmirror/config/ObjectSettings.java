package io.sfmirror.config;

import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one object, with the defaults filled in. A null interval means off.
 *
 * @param deletesSetIn where {@code deletes} has its value from
 * @param largeExtract from how many rows Bulk is used, and a first load goes straight to the target
 * @param bulkTimeout how long a Bulk job may take before SOAP takes over
 * @param upkeepRows the most rows that upkeep reads between two commits
 * @param formulaRefresh how often the computed fields of all rows are read again
 * @param deepReconcile within what time the reconciles compare every value of every row
 * @param every how often the scheduler syncs it
 * @param refreshFields other fields that are read again with the computed ones
 * @param indexes fields to index, among which the word {@code lookups} stands for all lookups
 * @param listedFields the fields in all of its lists, its own and those from the defaults
 * @param namedFields fields that this very object's entry names, so that a typo can be reported;
 *     lists from the defaults or a pattern apply only where the fields exist
 * @param accept the kinds of problem that are accepted in advance
 * @param groups the features' settings for this object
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
    @Nullable Instant startDate,
    @Nullable String watermarkField,
    @Nullable String where,
    @Nullable String table,
    List<String> fields,
    List<String> excludeFields,
    List<String> refreshFields,
    List<String> indexes,
    List<String> listedFields,
    List<String> namedFields,
    Set<ProblemKind> accept,
    S3Config s3,
    KeyGroup.Values groups) {
  static final String LOOKUPS = "lookups";

  /** What happens when many rows vanish from Salesforce with no record of their deletion. */
  public enum MassDelete {
    /** Allows it for objects whose rows are known to be short-lived, and guards the others. */
    AUTO,
    GUARD,
    ALLOW
  }

  /** Which Salesforce API reads the rows. */
  public enum Api {
    AUTO,
    SOAP,
    BULK
  }

  /** The settings of a feature that stores the contents of base64 fields, which no query reads. */
  public interface StoresBlobs {}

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
        startDate,
        watermarkField,
        where,
        table,
        fields,
        excludeFields,
        refreshFields,
        indexes,
        listedFields,
        namedFields,
        accept,
        s3,
        groups);
  }

  /**
   * Whether the rows that were flagged under an earlier {@code deletes: flag} stay in the table.
   * They are removed only if {@code deletes: remove} is written where the flag was, or in a more
   * specific place. Merely deleting the key from an object, so that the defaults apply, keeps them.
   */
  public boolean keepsFlaggedRows(SetIn flagWasSetIn) {
    return !deletes.removesRows()
        || deletesSetIn == SetIn.NOWHERE
        || deletesSetIn.compareTo(flagWasSetIn) < 0;
  }

  /**
   * Whether the mode is "ignore" only because an earlier config said so, and this one has no {@code
   * deletes}.
   */
  public boolean stillIgnoresDeletes() {
    return deletes == DeleteMode.IGNORE && deletesSetIn == SetIn.NOWHERE;
  }

  /** Whether the config accepts it in advance, or someone has since it came up. */
  public boolean accepts(Problem problem) {
    return accept.contains(problem.kind()) || problem.isAccepted();
  }

  /** The problems that are not accepted, which every check reports. A paused object has none. */
  public List<Problem> openAmong(List<Problem> problems) {
    return problems.stream().filter(problem -> enabled && !accepts(problem)).toList();
  }

  public boolean indexesLookups() {
    return indexes.stream().anyMatch(LOOKUPS::equalsIgnoreCase);
  }

  public boolean storesBlobs() {
    return groups.byGroup().values().stream().anyMatch(StoresBlobs.class::isInstance);
  }
}
