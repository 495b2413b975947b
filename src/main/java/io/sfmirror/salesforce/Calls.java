package io.sfmirror.salesforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.model.MirrorException;
import io.sfmirror.model.Retries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Makes API calls: within the reserve, counted, with the session renewed and passing faults
 * retried.
 */
final class Calls {
  private static final int MOST_RENEWALS_A_CALL = 2;

  interface Call<T> {
    T make(Session session) throws IOException;
  }

  interface Io<T> {
    T get() throws IOException;
  }

  /** What all calls of a process share. */
  record Link(Http http, Sessions sessions, ApiUsage usage, Retries retries, int version) {}

  private final Link link;
  private final @Nullable Calls parent;
  private final AtomicLong count = new AtomicLong();

  Calls(Link link, @Nullable Calls parent) {
    this.link = link;
    this.parent = parent;
  }

  Link link() {
    return link;
  }

  long count() {
    return count.get();
  }

  /** One call, with retries. */
  <T> T make(String what, Call<T> call) {
    return retrying(link.retries(), what, () -> once(call));
  }

  static <T> T retrying(Retries retries, String what, Io<T> work) {
    return retries.run(
        what,
        failure -> failure instanceof SalesforceException && failure.passing(),
        () -> unchecked(work));
  }

  /** One call, repeated only if the session has expired. */
  <T> T once(Call<T> call) {
    for (int renewals = 0; ; renewals++) {
      if (Thread.currentThread().isInterrupted()) {
        throw MirrorException.stopped();
      }
      Session session = link.sessions().current();
      link.usage().beforeCall();
      for (Calls counter = this; counter != null; counter = counter.parent) {
        counter.count.incrementAndGet();
      }
      try {
        return unchecked(() -> call.make(session));
      } catch (SalesforceException e) {
        // A session that only REST refuses still works over SOAP, and a new one would fare the
        // same.
        if (!e.is("INVALID_SESSION_ID") || e.says("not valid for use with")) {
          throw e;
        }
        if (renewals == MOST_RENEWALS_A_CALL) {
          throw link.sessions().giveUp("Salesforce refuses the session even when it is new");
        }
        link.sessions().renew(session);
      }
    }
  }

  private static <T> T unchecked(Io<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw broken(e);
    } catch (UncheckedIOException e) {
      // The CSV parser's wrapper tells only at which record it was, not what happened.
      throw broken(requireNonNull(e.getCause()));
    }
  }

  private static SalesforceException broken(IOException failure) {
    return SalesforceException.broken(
        requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName()), failure);
  }
}
