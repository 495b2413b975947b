package io.sfmirror.command;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Api;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.BulkReader;
import io.sfmirror.salesforce.extract.Prober;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** API calls a day: if nothing changes, and if every object changes in every run. */
public record ApiEstimate(long idle, long busy) {
  // Creating a job, polling it a few times, listing its pages and deleting it.
  private static final int BULK_JOB_CALLS = 10;
  // The clock, the list of objects and latestDateCovered.
  private static final int CALLS_OF_ANY_RUN = 3;

  static ApiEstimate of(
      List<ReplicatedObject> objects, Map<String, Long> rowCounts, Duration interval) {
    return new ApiEstimate(
        callsADay(objects, rowCounts, interval, false),
        callsADay(objects, rowCounts, interval, true));
  }

  private static long callsADay(
      List<ReplicatedObject> objects,
      Map<String, Long> rowCounts,
      Duration interval,
      boolean busy) {
    double runs = perDay(interval, interval);
    double probeCalls = 0;
    double calls = 0;
    for (ReplicatedObject object : objects) {
      ObjectSettings settings = object.settings();
      Duration every =
          busy ? settings.every().intervalAfter(Duration.ZERO) : settings.every().longest();
      double ownRuns = perDay(requireNonNullElse(every, interval), interval);
      long rows = rowCounts.getOrDefault(object.name(), 0L);
      probeCalls += ownRuns / Prober.QUERIES_PER_CALL;
      if (object.changeFields().filter() == null) {
        calls += ownRuns * Math.max(1, callsToRead(rows, settings));
      } else {
        double refreshes =
            object.computedFields().isEmpty() ? 0 : perDay(settings.formulaRefresh(), interval);
        double reconciles = perDay(settings.reconcile(), interval);
        double passes = object.refreshesWithReconcile() ? reconciles : reconciles + refreshes;
        calls += callsOfPass(rows, settings) * passes;
        calls += busy ? ownRuns * (settings.where() == null ? 1 : 2) : 0;
      }
    }
    // Every object is described in full once a day.
    calls += Math.min(1, runs) * Math.ceil((double) objects.size() / Salesforce.DESCRIBES_PER_CALL);
    // The 1e-9 keeps a rounding error from adding a call to every run.
    return Math.round(calls + runs * (CALLS_OF_ANY_RUN + Math.ceil(probeCalls / runs - 1e-9)));
  }

  /** Each range of an upkeep pass is counted and then read. */
  private static double callsOfPass(long rows, ObjectSettings settings) {
    long ranges = rows / settings.upkeepRows() + 1;
    return ranges * (1 + callsToRead(rows / ranges, settings));
  }

  private static double callsToRead(long rows, ObjectSettings settings) {
    return rows >= settings.largeExtract() && settings.api() != Api.SOAP
        ? BULK_JOB_CALLS + Math.ceil((double) rows / BulkReader.PAGE_ROWS)
        : Math.ceil((double) rows / SoapApi.LARGEST_PAGE);
  }

  private static double perDay(@Nullable Duration every, Duration interval) {
    return every == null
        ? 0
        : (double) Duration.ofDays(1).toMillis() / Math.max(every.toMillis(), interval.toMillis());
  }
}
