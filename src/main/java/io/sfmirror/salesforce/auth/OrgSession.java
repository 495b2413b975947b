package io.sfmirror.salesforce.auth;

import io.sfmirror.config.OrgUrls;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.secret.Secret;
import java.io.IOException;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A token, and the only place where it may be sent.
 *
 * @param orgId null if the login did not report it
 * @param user an Id or a name; null if the login did not report it
 * @param isSaved whether it comes from the token file, and not from a login of this process
 * @param renewAt by Salesforce's clock; null if it is used until Salesforce refuses it
 */
public record OrgSession(
    Secret token,
    URI instance,
    @Nullable String orgId,
    @Nullable String user,
    boolean isSaved,
    @Nullable Instant renewAt) {
  // Time for a request to reach Salesforce. A token in JWT format lasts a minute at least.
  private static final Duration BEFORE_EXPIRY = Duration.ofSeconds(20);

  OrgSession asSaved() {
    return new OrgSession(token, instance, orgId, user, true, renewAt);
  }

  OrgSession renewedBy(Instant latest) {
    return withRenewAt(renewAt == null || latest.isBefore(renewAt) ? latest : renewAt);
  }

  OrgSession withRenewAt(@Nullable Instant time) {
    return new OrgSession(token, instance, orgId, user, isSaved, time);
  }

  /** Only a token in JWT format says when it expires. It does so however much it is used. */
  private Optional<Instant> expiry() {
    if (!hasJwtToken()) {
      return Optional.empty();
    }
    try {
      byte[] claims = Base64.getUrlDecoder().decode(token.reveal().split("\\.", -1)[1]);
      long seconds = Json.MAPPER.readTree(claims).path("exp").asLong();
      return seconds > 0 ? Optional.of(Instant.ofEpochSecond(seconds)) : Optional.empty();
    } catch (IOException | IllegalArgumentException | DateTimeException e) {
      // Salesforce's refusal then tells when it has expired.
      return Optional.empty();
    }
  }

  /** An app can be set to issue such tokens, whatever the flow. Each begins with {" in Base64. */
  public boolean hasJwtToken() {
    return token.reveal().matches("eyJ[\\w-]+\\.[\\w-]+\\.[\\w-]+");
  }

  /**
   * Takes the instance that a login at {@code asked} named, unless the token would travel in the
   * clear.
   */
  static OrgSession of(
      Secret token,
      String instanceUrl,
      @Nullable String orgId,
      @Nullable String user,
      @Nullable URI asked) {
    if (!token.reveal().matches("[!-~]+")) {
      throw new Failure(
          Failure.Code.SALESFORCE_ACCESS,
          "The access token is empty or has spaces or line breaks in it.",
          "Set a whole token.");
    }
    try {
      URI instance = OrgUrls.parse(instanceUrl);
      if (OrgUrls.isLoopback(instance) && asked != null && !OrgUrls.isLoopback(asked)) {
        throw new IllegalArgumentException("a remote login must not name this machine");
      }
      OrgSession session = new OrgSession(token, instance, orgId, user, false, null);
      return session
          .expiry()
          .map(end -> session.renewedBy(end.minus(BEFORE_EXPIRY)))
          .orElse(session);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Failure.Code.SALESFORCE_ACCESS,
          "The login named the instance '%s', where sfmirror will not send a token: %s."
              .formatted(instanceUrl, e.getMessage()),
          "Check salesforce.url.",
          e);
    }
  }
}
