package io.sfmirror.salesforce.auth;

import io.sfmirror.config.OrgUrls;
import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A token, and the only place where it may be sent.
 *
 * @param orgId null if the login did not report it
 * @param user an Id or a name; null if the login did not report it
 * @param isSaved whether it comes from the token file, and not from a login of this process
 */
public record OrgSession(
    Secret token, URI instance, @Nullable String orgId, @Nullable String user, boolean isSaved) {
  OrgSession asSaved() {
    return new OrgSession(token, instance, orgId, user, true);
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
      return new OrgSession(token, instance, orgId, user, false);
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
