package io.sfmirror.salesforce.auth;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the session that all threads share, and renews it once for all of them. */
public final class SharedLogin {
  private static final Logger LOG = LoggerFactory.getLogger(SharedLogin.class);
  // Salesforce allows a user 3,600 logins an hour and locks one out after a few failures.
  private static final int MOST_RENEWALS_IN_A_ROW = 20;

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
  // Since the last call that worked.
  private final AtomicInteger renewals = new AtomicInteger();
  // How far Salesforce's clock is ahead of this machine's. Null until it has been read.
  private volatile @Nullable Duration clockOffset;
  private boolean earlyRenewalHasFailed;
  private volatile boolean aCallHasWorked;

  public SharedLogin(Flow login) {
    this.login = login;
  }

  public synchronized void beginRun() {
    failure = null;
    replaced = null;
    renewals.set(0);
    earlyRenewalHasFailed = false;
  }

  /** Logs in if there is no session yet, or it is time to renew it. */
  public synchronized OrgSession current() {
    if (failure != null) {
      throw failure;
    }
    if (current == null) {
      current = logIn();
      requireSameOrg(current.orgId(), replaced == null ? null : replaced.orgId());
    }
    if (!earlyRenewalHasFailed && isDue(current)) {
      current = renewEarly(current);
    }
    return current;
  }

  public void noteOrgTime(Instant now) {
    clockOffset = Duration.between(Instant.now(), now);
  }

  private boolean isDue(OrgSession session) {
    Duration offset = clockOffset;
    Instant renewAt = session.renewAt();
    return offset != null && renewAt != null && !Instant.now().plus(offset).isBefore(renewAt);
  }

  /** The old session still works, so a login that fails here need not stop the run. */
  private OrgSession renewEarly(OrgSession old) {
    OrgSession renewed;
    try {
      renewed = login.logIn(old);
    } catch (Failure e) {
      throwIfInterrupted();
      LOG.warn(
          "The session could not be renewed, and is used for as long as it lasts. {}",
          e.getMessage());
      earlyRenewalHasFailed = true;
      return old;
    }
    current = renewed;
    requireSameOrg(renewed.orgId(), old.orgId());
    // A configured accessToken cannot be renewed, so it is used until Salesforce refuses it.
    return !renewed.isSaved() && isDue(renewed) ? renewed.withRenewAt(null) : renewed;
  }

  public void noteSuccess() {
    aCallHasWorked = true;
    renewals.set(0);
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
    if (renewals.incrementAndGet() > MOST_RENEWALS_IN_A_ROW) {
      throw giveUp("Salesforce keeps ending the session");
    }
    replaced = expired;
    current = null;
    current();
    earlyRenewalHasFailed = false;
  }

  private OrgSession logIn() {
    try {
      return login.logIn(replaced);
    } catch (Failure e) {
      throwIfInterrupted();
      // Whatever else stops a login stops every object.
      failure =
          e.as(e.scope() == Failure.Scope.REQUEST ? Failure.Code.SALESFORCE_ACCESS : e.code());
      throw failure;
    }
  }

  /** An interrupt is meant for this thread alone, so the next one that needs a session logs in. */
  private static void throwIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw Cancellation.ofThisThread();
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
            why + ".",
            "If you set accessToken, get a new one. With a refresh token, all processes must share"
                + " one tokenFile. Otherwise check the org's session and IP policies, and try"
                + " without JWT-based access tokens in the app's settings.");
    return failure;
  }
}
