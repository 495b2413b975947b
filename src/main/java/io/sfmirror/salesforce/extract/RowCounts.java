package io.sfmirror.salesforce.extract;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Counts the rows of queries, which not every object allows. */
record RowCounts(SoapApi soap, Instant runStart) {

  /** The count, or {@link Probe#TOO_MANY_TO_COUNT} or {@link Probe#NOT_COUNTED}. */
  long of(Query query) {
    try {
      OptionalLong count = soap.count(query);
      if (count.isEmpty()) {
        return Probe.NOT_COUNTED;
      }
      return count.getAsLong() < 0 ? Probe.TOO_MANY_TO_COUNT : count.getAsLong();
    } catch (SalesforceFailure e) {
      if (e.isTooLarge() || e.is("REQUEST_RUNNING_TOO_LONG")) {
        return Probe.TOO_MANY_TO_COUNT;
      }
      // If the query itself is at fault, reading it will say so.
      if (e.isRefusal()) {
        return Probe.NOT_COUNTED;
      }
      throw e;
    }
  }

  /**
   * How many rows any read of this run must have delivered: those that have not changed since it
   * began. 0 if they cannot be counted.
   */
  long fewestPossible(Query query) {
    String unchanged =
        Stream.of("SystemModstamp", "LastModifiedDate", "CreatedDate")
            .flatMap(name -> Stream.ofNullable(query.object().field(name)))
            .filter(FieldDescription::filterable)
            .findFirst()
            .map(stamp -> stamp.name() + " < " + Watermark.of(runStart))
            .orElse(null);
    long count = of(query.where(unchanged));
    return count == Probe.TOO_MANY_TO_COUNT || count == Probe.NOT_COUNTED ? 0 : count;
  }

  /**
   * How many rows a read has missed. If it delivered fewer than were counted before it, a new count
   * shows whether the others were deleted meanwhile.
   */
  long missingRows(Query query, long countedBefore, long delivered) {
    return countedBefore == Probe.TOO_MANY_TO_COUNT || delivered >= countedBefore
        ? 0
        : Math.max(0, fewestPossible(query) - delivered);
  }
}
