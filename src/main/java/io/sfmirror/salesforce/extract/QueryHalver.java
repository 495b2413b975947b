package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.soql.Query;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Halves a query that is too much for Salesforce: by time while that is possible, then by Id. */
record QueryHalver(SoapApi soap, Instant now) {
  private static final String DIGITS =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  private static final BigInteger BASE = BigInteger.valueOf(DIGITS.length());
  private static final int ID_DIGITS = 15;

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
    String middle = id(number(lowest).add(number(highest)).shiftRight(1));
    return List.of(query.between(query.afterId(), middle), query.between(middle, query.upToId()));
  }

  /** Leaves out the other conditions, so that the index on Id alone answers. */
  private @Nullable String edge(Query query, String direction) {
    Query ids =
        Query.of(query.object(), query.fields()).idsOnly().between(query.afterId(), query.upToId());
    List<String> found = new ArrayList<>();
    soap.queryAll(
        query.name(),
        ids.soql() + " ORDER BY Id " + direction + " LIMIT 1",
        ids.fieldNames(),
        values -> found.add(Ids.require(query.name(), values[0])));
    return found.isEmpty() ? null : found.get(0);
  }

  private static BigInteger number(String id) {
    BigInteger number = BigInteger.ZERO;
    for (int i = 0; i < ID_DIGITS; i++) {
      number = number.multiply(BASE).add(BigInteger.valueOf(DIGITS.indexOf(id.charAt(i))));
    }
    return number;
  }

  private static String id(BigInteger number) {
    char[] id = new char[ID_DIGITS];
    BigInteger rest = number;
    for (int i = ID_DIGITS - 1; i >= 0; i--) {
      id[i] = DIGITS.charAt(rest.mod(BASE).intValue());
      rest = rest.divide(BASE);
    }
    return new String(id);
  }
}
