package io.sfmirror.support;

import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.nth;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.simulator.Request;
import java.util.Base64;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** Picks the requests that a fault is for, by their {@link Request#operation}. */
public final class Requests {
  private Requests() {}

  public static Predicate<Request> every(String operation) {
    return request -> request.operation().equals(operation);
  }

  public static Predicate<Request> first(String operation) {
    return nth(1, operation);
  }

  /** Counts from 1, and on through later commands. */
  public static Predicate<Request> nth(int n, String operation) {
    AtomicInteger seen = new AtomicInteger();
    return every(operation).and(request -> seen.incrementAndGet() == n);
  }

  /** The pages that begin at or after this row of their Bulk job. */
  public static Predicate<Request> bulkPagesFrom(int row) {
    return every("bulk.results").and(request -> firstRow(request) >= row);
  }

  /** The simulator's locators are the number of a row. */
  public static int firstRow(Request page) {
    return Integer.parseInt(
        new String(
            Base64.getUrlDecoder().decode(page.parameters().getOrDefault("locator", "MA")), UTF_8));
  }
}
