package io.sfmirror.support;

import io.sfmirror.simulator.Request;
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
}
