package io.sfmirror.events.pubsub;

import io.sfmirror.config.ApiReserve;
import io.sfmirror.config.Config;
import io.sfmirror.config.Key;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.Keys;
import io.sfmirror.config.OrgUrls;
import io.sfmirror.config.Times;
import java.net.URI;
import java.time.Duration;

/**
 * The keys of {@code salesforce} that say how to reach the change events.
 *
 * @param url of the Pub/Sub API, always with a port
 * @param reserve the part of the org's daily deliveries that is left for other subscribers
 * @param timeout how long a stream may be silent before it is replaced
 */
public record PubSubConfig(URI url, ApiReserve reserve, Duration timeout) {
  private static final int HIGHEST_PORT = 65_535;
  private static final URI DEFAULT_URL = URI.create("https://api.pubsub.salesforce.com:443");

  private static final Keys KEYS = new Keys();
  private static final Key<URI> URL = KEYS.parsed("eventsUrl", PubSubConfig::parseUrl, DEFAULT_URL);
  private static final Key<ApiReserve> RESERVE =
      KEYS.parsed("eventsReserve", ApiReserve::parse, ApiReserve.DEFAULT);
  // Salesforce sends a keepalive at least every 270 seconds.
  private static final Key<Duration> TIMEOUT =
      KEYS.parsed("eventsTimeout", Times::positiveDuration, Duration.ofMinutes(5));

  public static final KeyGroup<PubSubConfig> GROUP =
      KeyGroup.inSalesforce(
          PubSubConfig.class,
          KEYS,
          (section, context) ->
              new PubSubConfig(section.get(URL), section.get(RESERVE), section.get(TIMEOUT)));

  public static PubSubConfig of(Config config) {
    return config.salesforce().groups().get(GROUP);
  }

  /** Adds the scheme's port if the text names none. */
  private static URI parseUrl(String text) {
    String remedy = "write the address of the Pub/Sub API, such as " + DEFAULT_URL;
    URI uri = OrgUrls.origin(text, remedy);
    if (uri.getPort() == 0 || uri.getPort() > HIGHEST_PORT) {
      throw new IllegalArgumentException(remedy);
    }
    String port = uri.getScheme().equals("https") ? ":443" : ":80";
    return uri.getPort() > 0 ? uri : URI.create(uri.getScheme() + "://" + uri.getHost() + port);
  }
}
