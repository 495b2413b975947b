package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Halves a query that is too much for Salesforce: by time while that is possible, then by Id. */
record QueryHalver(SoapApi soap, Instant now) {

  /**
   * The halves, or nothing if the range cannot get smaller. The earlier half must be read first: an
   * edit moves a row only to a later stamp, and the last half has no end.
   */
  List<Query> halve(Query query, boolean keepIdOrder) {
    Query.Span span = query.span();
    if (span != null && !keepIdOrder) {
      long seconds =
          Duration.between(span.from(), requireNonNullElse(span.before(), now)).toSeconds();
      if (seconds > 1) {
        Instant middle = span.from().plusSeconds(seconds / 2);
        return List.of(
            query.during(new Query.Span(span.field(), span.from(), middle)),
            query.during(new Query.Span(span.field(), middle, span.before())));
      }
    }
    String lowest = edge(query, "ASC");
    String highest = lowest == null ? null : edge(query, "DESC");
    if (lowest == null || highest == null || lowest.equals(highest)) {
      return List.of();
    }
    String middle = IdNumbers.between(lowest, highest, 0.5);
    return List.of(query.between(query.afterId(), middle), query.between(middle, query.upToId()));
  }

  private @Nullable String edge(Query query, String direction) {

    List<String> found = new ArrayList<>();
    soap.queryAll(
        query.name(),
        query.edgeSoql(direction),
        List.of("Id"),
        values -> found.add(Ids.require(query.name(), values[0])));
    return found.isEmpty() ? null : found.get(0);
  }
}
