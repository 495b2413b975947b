package io.sfmirror.salesforce.api;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.auth.OrgSession;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the API version. It is the same for all APIs, as the fields of an object differ by it.
 */
public final class ApiVersion {
  private static final int DEFAULT = 65;
  private static final int NEWEST = 68;
  // Before this, SOAP refuses an access token in JWT format.
  private static final int FIRST_WITH_JWT_TOKENS = 68;

  private final @Nullable Integer configured;

  public ApiVersion(@Nullable Integer configured) {
    if (configured != null && configured > NEWEST) {
      throw Failure.usage(
          "salesforce.apiVersion " + configured + ".0 is newer than the SOAP client can read.",
          "Set " + NEWEST + ".0 or less, or remove the key.");
    }
    this.configured = configured;
  }

  public boolean accepts(OrgSession session) {
    return !session.hasJwtToken() || configured == null || configured >= FIRST_WITH_JWT_TOKENS;
  }

  /** Throws if the configured version would refuse the session. */
  int of(OrgSession session) {
    if (!accepts(session)) {
      throw jwtTokenRefused(
          "salesforce.apiVersion is " + configured + ".0",
          "Remove that key, or turn off JWT-based access tokens in the app's settings.");
    }
    return requireNonNullElse(configured, session.hasJwtToken() ? FIRST_WITH_JWT_TOKENS : DEFAULT);
  }

  static Failure orgIsTooOldForJwtTokens() {
    return jwtTokenRefused(
        "this org does not have that version",
        "Turn off JWT-based access tokens in the app's settings.");
  }

  private static Failure jwtTokenRefused(String why, String remedy) {
    return new Failure(
        Failure.Code.SALESFORCE_ACCESS,
        "The app issues JWT-based access tokens, which the SOAP API takes only from version %s.0, and %s."
            .formatted(FIRST_WITH_JWT_TOKENS, why),
        remedy);
  }
}
