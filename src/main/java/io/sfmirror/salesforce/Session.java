package io.sfmirror.salesforce;

import io.sfmirror.config.OrgUrls;
import io.sfmirror.model.ExitCode;
import io.sfmirror.model.MirrorException;
import io.sfmirror.model.Secret;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * A token, and the only place where it may be sent.
 *
 * @param orgId null if the login did not tell
 */
record Session(Secret token, URI instance, @Nullable String orgId) {

  /**
   * Takes the instance that a login at {@code asked} named, unless the token would travel in the
   * clear.
   */
  static Session of(Secret token, String instanceUrl, @Nullable String orgId, @Nullable URI asked) {
    if (!token.reveal().matches("[!-~]+")) {
      throw new MirrorException(
          ExitCode.SALESFORCE,
          "The access token is empty or has spaces or line breaks in it. Set a whole token.");
    }
    try {
      URI instance = OrgUrls.parse(instanceUrl);
      if (OrgUrls.isLoopback(instance) && asked != null && !OrgUrls.isLoopback(asked)) {
        throw new IllegalArgumentException("a remote login must not name this machine");
      }
      return new Session(token, instance, orgId);
    } catch (IllegalArgumentException e) {
      throw new MirrorException(
          ExitCode.SALESFORCE,
          "The login named the instance '"
              + instanceUrl
              + "', where sfmirror will not send a token: "
              + e.getMessage()
              + ". Check salesforce.url.",
          e);
    }
  }
}
