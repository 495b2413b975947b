package io.sfmirror.salesforce.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.auth.SharedLogin;
import io.sfmirror.salesforce.http.ConnectionLimit;
import io.sfmirror.salesforce.http.ConnectionLimit.Purpose;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Makes API calls: within the reserve, counted, with the session renewed and transient faults
 * retried.
 */
public final class ApiCalls {
  private static final int MOST_RENEWALS_A_CALL = 2;

  public interface Call<T> {
    T make(OrgSession session) throws IOException;
  }

  public interface Io<T> {
    T get() throws IOException;
  }

  /** What all calls of a process share. */
  public record Shared(
      Http http, SharedLogin login, ApiUsage usage, Retries retries, ApiVersion apiVersion) {
    public ConnectionLimit limit() {
      return http.limit();
    }

    /** May log in, as a token in JWT format needs a later version. */
    public int version() {
      return apiVersion.of(login.current());
    }

    public Shared with(Retries other) {
      return new Shared(http, login, usage, other, apiVersion);
    }
  }

  private final Shared shared;
  private final @Nullable ApiCalls parent;
  private final boolean keepsReserve;
  private final AtomicLong count = new AtomicLong();
  private volatile Purpose purpose = Purpose.CHANGES;

  public ApiCalls(Shared shared, @Nullable ApiCalls parent) {
    this(shared, parent, true);
  }

  private ApiCalls(Shared shared, @Nullable ApiCalls parent, boolean keepsReserve) {
    this.shared = shared;
    this.parent = parent;
    this.keepsReserve = keepsReserve;
  }

  /** Calls that ignore the reserve, for aborting a Bulk job that nobody will read. */
  public ApiCalls beyondReserve() {
    return new ApiCalls(shared, this, false);
  }

  public ApiCalls withoutRetries() {
    ApiCalls once = new ApiCalls(shared.with(new Retries(0, shared.retries().delay())), this);
    once.setPurpose(purpose);
    return once;
  }

  /** Calls for another purpose, which count among these. */
  public ApiCalls withPurpose(Purpose other) {
    ApiCalls calls = new ApiCalls(shared, this);
    calls.setPurpose(other);
    return calls;
  }

  /** Says what the calls from here on are for. At first that is the reading of changes. */
  public void setPurpose(Purpose next) {
    purpose = next;
  }

  public Shared shared() {
    return shared;
  }

  public long count() {
    return count.get();
  }

  /** One call, with retries. */
  <T> T make(String what, Call<T> call) {
    return retrying(shared.retries(), what, () -> once(call));
  }

  public static <T> T retrying(Retries retries, String what, Io<T> work) {
    return retries.run(
        what,
        failure -> failure instanceof SalesforceFailure && failure.isTransient(),
        () -> unchecked(work));
  }

  /** One call, repeated only if the session has expired. */
  public <T> T once(Call<T> call) {
    // The place comes first, as a session may expire during the wait for it.
    return shared.limit().take(purpose).useFor(() -> withSession(call));
  }

  private <T> T withSession(Call<T> call) {
    for (int renewals = 0; ; renewals++) {
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      OrgSession session = shared.login().current();
      if (keepsReserve) {
        shared.usage().beforeCall();
      }
      for (ApiCalls counter = this; counter != null; counter = counter.parent) {
        counter.count.incrementAndGet();
      }
      try {
        T result = unchecked(() -> call.make(session));
        shared.login().noteSuccess();
        return result;
      } catch (SalesforceFailure e) {
        if (renewals == 0
            && shared.login().isSavedAndUntested(session)
            && e.code() != Failure.Code.API_LIMIT) {
          shared.login().renew(session);
          continue;
        }
        if (e.is("UNSUPPORTED_API_VERSION") && session.hasJwtToken()) {
          throw ApiVersion.orgIsTooOldForJwtTokens();
        }
        if (!e.isSessionEnded()) {
          throw e;
        }
        if (renewals == MOST_RENEWALS_A_CALL) {
          throw shared
              .login()
              .giveUp("Salesforce refuses the session even when it is new (" + e.errorCode() + ")");
        }
        shared.login().renew(session);
      }
    }
  }

  private static <T> T unchecked(Io<T> work) {
    try {
      return work.get();
    } catch (IOException e) {
      throw broken(e);
    } catch (UncheckedIOException e) {
      throw broken(requireNonNull(e.getCause()));
    }
  }

  private static SalesforceFailure broken(IOException failure) {
    return SalesforceFailure.broken(
        requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName()), failure);
  }
}
