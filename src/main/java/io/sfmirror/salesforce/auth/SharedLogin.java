package io.sfmirror.salesforce.auth;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import org.jspecify.annotations.Nullable;

/** Holds the session that all threads share, and renews it once for all of them. */
public final class SharedLogin {
  // Salesforce allows a user 3,600 logins an hour and locks one out after a few failures.
  private static final int MOST_RENEWALS_A_RUN = 20;

  /**
   * Gets a session. {@code ended} is the expired one, which a token file must not hand out again.
   */
  public interface Flow {
    OrgSession logIn(@Nullable OrgSession ended);
  }

  private final Flow login;
  private @Nullable OrgSession current;
  // The expired session. If the thread that renews it is interrupted, another does the login.
  private @Nullable OrgSession replaced;
  private @Nullable Failure failure;
  private int renewals;
  private volatile boolean aCallHasWorked;

  public SharedLogin(Flow login) {
    this.login = login;
  }

  public synchronized void beginRun() {
    failure = null;
    replaced = null;
    renewals = 0;
  }

  public synchronized OrgSession current() {
    if (failure != null) {
      throw failure;
    }
    if (current == null) {
      current = logIn();
      requireSameOrg(current.orgId(), replaced == null ? null : replaced.orgId());
    }
    return current;
  }

  public void noteSuccess() {
    aCallHasWorked = true;
  }

  /**
   * Whether the session is from the token file, and no call has worked yet. Any error may then mean
   * that it is outdated, as when the org has moved to another address.
   */
  public boolean isSavedAndUntested(OrgSession session) {
    return session.isSaved() && !aCallHasWorked;
  }

  /** Replaces the session, unless another thread already has. */
  public synchronized void renew(OrgSession expired) {
    if (!expired.equals(current)) {
      return;
    }
    if (++renewals > MOST_RENEWALS_A_RUN) {
      throw giveUp("Salesforce keeps ending the session");
    }
    replaced = expired;
    current = null;
    current();
  }

  private OrgSession logIn() {
    try {
      return login.logIn(replaced);
    } catch (Failure e) {
      // An interrupt is meant for this thread alone, so the next one that needs a session logs in.
      if (Thread.currentThread().isInterrupted()) {
        throw Cancellation.ofThisThread();
      }
      // Whatever else stops a login stops every object.
      failure =
          e.as(e.scope() == Failure.Scope.REQUEST ? Failure.Code.SALESFORCE_ACCESS : e.code());
      throw failure;
    }
  }

  private void requireSameOrg(@Nullable String org, @Nullable String before) {
    if (org != null && before != null && !Ids.same(org, before)) {
      failure =
          new Failure(
              Failure.Code.SALESFORCE_ACCESS,
              "The login now leads to org " + org + " and no longer to " + before + ".",
              "Check the credentials; after a sandbox refresh, run sync --accept-org " + org + ".");
      throw failure;
    }
  }

  public synchronized Failure giveUp(String why) {
    failure =
        new Failure(
            Failure.Code.SALESFORCE_ACCESS,
            why + " (INVALID_SESSION_ID).",
            "If you set accessToken, get a new one. With a refresh token, all processes must share"
                + " one tokenFile. Otherwise check the org's session and IP policies, and try"
                + " without JWT-based access tokens in the app's settings.");
    return failure;
  }
}
