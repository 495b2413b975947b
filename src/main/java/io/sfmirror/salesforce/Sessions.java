package io.sfmirror.salesforce;

import io.sfmirror.model.ExitCode;
import io.sfmirror.model.Ids;
import io.sfmirror.model.MirrorException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the session that all threads share, and renews it once for all of them. */
final class Sessions {
  // Salesforce allows a user 3,600 logins an hour and locks one out after a few failures.
  private static final int MOST_RENEWALS_A_RUN = 20;

  private final Supplier<Session> login;
  private @Nullable Session current;
  private @Nullable MirrorException failure;
  private int renewals;

  Sessions(Supplier<Session> login) {
    this.login = login;
  }

  synchronized void beginRun() {
    failure = null;
    renewals = 0;
  }

  synchronized Session current() {
    if (failure != null) {
      throw failure;
    }
    if (current == null) {
      try {
        current = login.get();
      } catch (MirrorException e) {
        // Whatever stops a login stops every object.
        failure = new MirrorException(e.code(), e.getMessage(), e);
        throw failure;
      }
    }
    return current;
  }

  /** Replaces the session, unless another thread already has. */
  synchronized void renew(Session expired) {
    if (!expired.equals(current)) {
      return;
    }
    if (++renewals > MOST_RENEWALS_A_RUN) {
      throw giveUp("Salesforce keeps ending the session");
    }
    current = null;
    String org = current().orgId();
    if (org != null && expired.orgId() != null && !Ids.same(org, expired.orgId())) {
      failure =
          new MirrorException(
              ExitCode.SALESFORCE,
              "The login now leads to org "
                  + org
                  + " and no longer to "
                  + expired.orgId()
                  + ". Check the credentials; after a sandbox refresh, run sync --accept-org "
                  + org
                  + ".");
      throw failure;
    }
  }

  synchronized MirrorException giveUp(String why) {
    failure =
        new MirrorException(
            ExitCode.SALESFORCE,
            why
                + " (INVALID_SESSION_ID). If you set accessToken, get a new one. Otherwise turn off"
                + " JWT-based access tokens in the app's settings, and check the org's session and"
                + " IP policies.");
    return failure;
  }
}
