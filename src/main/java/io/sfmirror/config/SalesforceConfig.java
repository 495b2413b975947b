package io.sfmirror.config;

import io.sfmirror.secret.Secrets;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Salesforce.
 *
 * @param url null only when the Salesforce CLI supplies it
 * @param connections how many probes, describes or pages of one Bulk job are asked for side by side
 * @param apiVersion null for the default
 */
public record SalesforceConfig(
    @Nullable URI url,
    Login login,
    ApiReserve apiReserve,
    Duration readTimeout,
    int connections,
    @Nullable Integer apiVersion,
    EventsConfig events) {
  private static final ApiReserve DEFAULT_RESERVE = new ApiReserve(20, true);

  static final Keys KEYS = new Keys();
  private static final Key<URI> URL = KEYS.parsed("url", OrgUrls::parse);
  private static final Key<ApiReserve> API_RESERVE =
      KEYS.parsed("apiReserve", ApiReserve::parse, DEFAULT_RESERVE);
  private static final Key<Duration> READ_TIMEOUT =
      KEYS.parsed("readTimeout", Times::positiveDuration, Duration.ofMinutes(10));
  private static final Key<Integer> CONNECTIONS = KEYS.number("connections", 1, 20, 5);
  private static final Key<Integer> API_VERSION =
      KEYS.parsed("apiVersion", SalesforceConfig::version);
  private static final Key<URI> EVENTS_URL =
      KEYS.parsed("eventsUrl", OrgUrls::parseEventsUrl, OrgUrls.DEFAULT_EVENTS_URL);
  private static final Key<ApiReserve> EVENTS_RESERVE =
      KEYS.parsed("eventsReserve", ApiReserve::parse, DEFAULT_RESERVE);
  // Salesforce sends a keepalive at least every 270 seconds.
  private static final Key<Duration> EVENTS_TIMEOUT =
      KEYS.parsed("eventsTimeout", Times::positiveDuration, Duration.ofMinutes(5));

  /**
   * With {@code maybeMistyped}, an empty section is not reported: the unknown key that was already
   * reported may be its name.
   */
  static SalesforceConfig read(Section section, Secrets secrets, boolean maybeMistyped) {
    boolean quiet = maybeMistyped && section.isEmpty();
    if (!quiet && !section.has(URL) && !section.has(LoginReader.CLI_ALIAS)) {
      section.missing(
          "salesforce.url is missing. Set it to your My Domain URL, such as"
              + " https://acme.my.salesforce.com.");
    }
    return new SalesforceConfig(
        section.find(URL),
        quiet ? new Login.Cli("") : new LoginReader(section, secrets).read(),
        section.get(API_RESERVE),
        section.get(READ_TIMEOUT),
        section.get(CONNECTIONS),
        section.find(API_VERSION),
        new EventsConfig(
            section.get(EVENTS_URL), section.get(EVENTS_RESERVE), section.get(EVENTS_TIMEOUT)));
  }

  private static Integer version(String text) {
    if (!text.matches("(?i)v?\\d{2,3}(\\.0)?")) {
      throw new IllegalArgumentException("write a version such as 64.0");
    }
    return Integer.parseInt(text.replaceAll("(?i)v|\\.0", ""));
  }
}
