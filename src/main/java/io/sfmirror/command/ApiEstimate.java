package io.sfmirror.command;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.ObjectSettings.Api;
import io.sfmirror.config.Strategy;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SlicePlanner;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.BulkReader;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.JobSplitter;
import io.sfmirror.salesforce.extract.Prober;
import io.sfmirror.soql.RequiredFilter;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports.ParentReads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * API calls a day.
 *
 * @param idle if nothing changes
 * @param busy if every object changes in every run
 * @param deepReconcile how many of either go into comparing slices of the rows
 */
public record ApiEstimate(long idle, long busy, long deepReconcile) {
  // Creating a job, polling it a few times and deleting it.
  private static final int BULK_JOB_CALLS = 9;
  // The same with one poll, a page that is not full, and a share of the search for even ranges.
  private static final int FURTHER_JOB_CALLS = 6;
  // The Id and two stamps.
  private static final int FIELDS_OF_RECONCILE = 3;
  // The clock, the list of objects and latestDateCovered.
  private static final int CALLS_OF_ANY_RUN = 3;
  // The count and the plain query that are refused, and the count of the parents.
  private static final int CALLS_BEFORE_PARENTS = 3;

  public static ApiEstimate of(
      List<Feature> features,
      List<ReplicatedObject> objects,
      Map<String, Long> rowCounts,
      Duration interval,
      int connections) {
    long slices =
        Math.round(
            objects.stream()
                .mapToDouble(
                    object ->
                        callsOfSlices(
                            object,
                            rowCounts.getOrDefault(object.name(), 0L),
                            interval,
                            connections))
                .sum());
    return new ApiEstimate(
        callsADay(features, objects, rowCounts, interval, connections, false) + slices,
        callsADay(features, objects, rowCounts, interval, connections, true) + slices,
        slices);
  }

  /**
   * The calls a day for the object's slices. A table that fits one call is compared by the
   * reconcile's own read.
   */
  private static double callsOfSlices(
      ReplicatedObject object, long rows, Duration interval, int connections) {
    ObjectSettings settings = object.settings();
    double reconciles = perDay(settings.reconcile(), interval);
    if (reconciles == 0
        || settings.deepReconcile() == null
        || object.changeFields().filter() == null
        || object.parentFilter() != null
        || SlicePlanner.fitsOneCall(object, rows)) {
      return 0;
    }
    double share = Math.min(1, perDay(settings.deepReconcile(), interval) / reconciles);
    long slice = (long) Math.ceil((double) rows * share);
    return reconciles * callsOfPass(slice, object.fields().size(), settings, connections);
  }

  private static long callsADay(
      List<Feature> features,
      List<ReplicatedObject> objects,
      Map<String, Long> rowCounts,
      Duration interval,
      int connections,
      boolean busy) {
    double runs = perDay(interval, interval);
    boolean needsUserZone = false;

    double calls = 0;
    double probeCalls = 0;
    // Both count times a day, by object name. A formula's parent that is replicated too is probed
    // anyway, so only the runs beyond those probes cost more.
    Map<String, Double> sharedProbes = new HashMap<>();
    Map<String, Double> runsOfParents = new HashMap<>();
    for (ReplicatedObject object : objects) {
      ObjectSettings settings = object.settings();
      Duration every =
          busy ? settings.every().intervalAfter(Duration.ZERO) : settings.every().longest();
      double ownRuns = perDay(requireNonNullElse(every, interval), interval);
      long rows = rowCounts.getOrDefault(object.name(), 0L);
      probeCalls += ownRuns / Prober.QUERIES_PER_CALL;
      if (settings.watermark() == Strategy.TARGET_MAX
          && settings.deletes().appliesDeletes()
          && settings.watermarkField() == null) {
        sharedProbes.put(object.name(), ownRuns);
      }
      ParentReads ofParents =
          features.stream()
              .flatMap(feature -> feature.parentReadsOf(object).stream())
              .findFirst()
              .orElse(ParentReads.NONE);
      needsUserZone |= ofParents.refreshesAtMidnight();
      ofParents.parents().forEach(parent -> runsOfParents.merge(parent, ownRuns, Math::max));
      if (object.parentFilter() != null) {
        calls +=
            ownRuns * callsByParents(object.parentFilter(), rows, rowCounts, settings, connections);
      } else if (object.changeFields().filter() == null) {
        calls +=
            ownRuns * Math.max(1, callsToRead(rows, object.fields().size(), settings, connections));
      } else {
        int fields = FIELDS_OF_RECONCILE + object.refreshedFields().size();
        calls +=
            callsOfPass(rows, fields, settings, connections)
                * passesADay(object, ofParents, interval);
        // The changed rows, perhaps their Ids, and the children along each lookup that formulas
        // read.
        int reads = (settings.where() == null ? 1 : 2) + ofParents.queries();
        calls += busy ? ownRuns * reads : 0;
      }
    }
    // The Ids of each parent's changed rows.
    calls += busy ? sum(runsOfParents) : 0;
    for (Map.Entry<String, Double> parent : runsOfParents.entrySet()) {
      double added = parent.getValue() - sharedProbes.getOrDefault(parent.getKey(), 0.0);
      probeCalls += Math.max(0, added) / Prober.QUERIES_PER_CALL;
    }
    // Once a day come the user's time zone, and the describes of the parents that have no table.
    calls += needsUserZone ? Math.min(1, runs) : 0;
    calls +=
        objects.stream().map(ReplicatedObject::name).toList().containsAll(runsOfParents.keySet())
            ? 0
            : Math.min(1, runs);
    // Every object is described in full once a day.
    calls += Math.min(1, runs) * Math.ceil((double) objects.size() / Salesforce.DESCRIBES_PER_CALL);
    // The 1e-9 keeps a rounding error from adding a call to every run.
    return Math.round(calls + runs * (CALLS_OF_ANY_RUN + Math.ceil(probeCalls / runs - 1e-9)));
  }

  private static double callsByParents(
      RequiredFilter filter,
      long rows,
      Map<String, Long> rowCounts,
      ObjectSettings settings,
      int connections) {
    long parents = rowCounts.getOrDefault(filter.parent(), 0L);
    double lists =
        filter.takesLists() ? Math.ceil((double) parents / Extractor.IDS_PER_QUERY) : parents;
    return CALLS_BEFORE_PARENTS
        + callsToRead(parents, /* fields= */ 1, settings, connections)
        + Math.max(lists, Math.ceil((double) rows / SoapApi.LARGEST_PAGE));
  }

  private static double sum(Map<String, Double> values) {
    return values.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  private static double passesADay(
      ReplicatedObject object, ParentReads ofParents, Duration interval) {
    double midnights = ofParents.refreshesAtMidnight() ? perDay(Duration.ofDays(1), interval) : 0;
    double refreshes =
        object.refreshedFields().isEmpty()
            ? 0
            : Math.max(midnights, perDay(object.settings().formulaRefresh(), interval));
    double reconciles =
        object.refreshesWithReconcile() ? 0 : perDay(object.settings().reconcile(), interval);
    return refreshes + reconciles + perDay(object.ownIdsCheckInterval(), interval);
  }

  /** Each range of an upkeep pass is counted and then read. */
  private static double callsOfPass(
      long rows, int fields, ObjectSettings settings, int connections) {
    long ranges = rows / settings.upkeepRows() + 1;
    return ranges * (1 + callsToRead(rows / ranges, fields, settings, connections));
  }

  private static double callsToRead(
      long rows, int fields, ObjectSettings settings, int connections) {
    int furtherJobs = JobSplitter.jobsFor(rows, fields, settings.largeExtract(), connections) - 1;
    return rows >= settings.largeExtract() && settings.api() != Api.SOAP
        ? BULK_JOB_CALLS
            + furtherJobs * FURTHER_JOB_CALLS
            + Math.ceil((double) rows / BulkReader.PAGE_ROWS)
        : Math.ceil((double) rows / SoapApi.LARGEST_PAGE);
  }

  private static double perDay(@Nullable Duration every, Duration interval) {
    return every == null
        ? 0
        : (double) Duration.ofDays(1).toMillis() / Math.max(every.toMillis(), interval.toMillis());
  }
}
