package io.sfmirror.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Salesforce addresses: what people paste, and where credentials may go. */
public final class OrgUrls {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  private OrgUrls() {}

  /** Reduces a host, or any URL of the org's pages, to the address of its API. */
  public static URI parse(String text) {
    URI uri = origin(text, "write your My Domain URL, such as https://acme.my.salesforce.com");
    String host =
        uri.getHost()
            .replaceFirst(
                "\\.(lightning\\.force|my\\.salesforce-setup)\\.com$", ".my.salesforce.com");
    return URI.create(
        uri.getScheme() + "://" + host + (uri.getPort() < 0 ? "" : ":" + uri.getPort()));
  }

  /** The scheme, host and port. Throws unless a token may be sent there. */
  public static URI origin(String text, String remedy) {
    // A pasted path may hold characters that URI refuses, and is not needed.
    String origin =
        (text.contains("://") ? text : "https://" + text).replaceFirst("(://[^/?#]*).*", "$1");
    URI uri;
    try {
      uri = new URI(origin.toLowerCase(Locale.ROOT));
    } catch (URISyntaxException e) {
      uri = URI.create("");
    }
    if (uri.getHost() == null || uri.getUserInfo() != null) {
      throw new IllegalArgumentException(remedy);
    }
    if (!uri.getScheme().equals("https") && !(uri.getScheme().equals("http") && isLoopback(uri))) {
      throw new IllegalArgumentException(
          "credentials are sent over https only, except to this machine");
    }
    return uri;
  }

  public static boolean isLoopback(URI uri) {
    return uri.getHost() != null && LOOPBACK.matcher(uri.getHost()).matches();
  }
}
