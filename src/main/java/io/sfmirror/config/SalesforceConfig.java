package io.sfmirror.config;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How to reach Salesforce.
 *
 * @param url null only when the Salesforce CLI supplies it
 * @param connections how many probes, describes or Bulk jobs of one read are asked for side by side
 * @param apiVersion null for the default
 * @param groups the settings that belong to a feature
 */
public record SalesforceConfig(
    @Nullable URI url,
    Login login,
    ApiReserve apiReserve,
    Duration readTimeout,
    int connections,
    @Nullable Integer apiVersion,
    KeyGroup.Values groups) {

  static final Keys KEYS = new Keys();
  private static final Key<URI> URL = KEYS.parsed("url", OrgUrls::parse);
  private static final Key<ApiReserve> API_RESERVE =
      KEYS.parsed("apiReserve", ApiReserve::parse, ApiReserve.DEFAULT);
  private static final Key<Duration> READ_TIMEOUT =
      KEYS.parsed("readTimeout", Times::positiveDuration, Duration.ofMinutes(10));
  private static final Key<Integer> CONNECTIONS = KEYS.number("connections", 1, 20, 5);
  private static final Key<Integer> API_VERSION =
      KEYS.parsed("apiVersion", SalesforceConfig::version);

  /**
   * With {@code maybeMistyped}, an empty section is not reported: the unknown key that was already
   * reported may be its name.
   */
  static SalesforceConfig read(
      Section section, List<KeyGroup<?>> groups, KeyGroup.Context context, boolean maybeMistyped) {
    boolean quiet = maybeMistyped && section.isEmpty();
    if (!quiet && !section.has(URL) && !section.has(LoginReader.CLI_ALIAS)) {
      section.missing(
          "salesforce.url is missing. Set it to your My Domain URL, such as"
              + " https://acme.my.salesforce.com.");
    }
    return new SalesforceConfig(
        section.find(URL),
        quiet ? new Login.Cli("") : new LoginReader(section, context.secrets()).read(),
        section.get(API_RESERVE),
        section.get(READ_TIMEOUT),
        section.get(CONNECTIONS),
        section.find(API_VERSION),
        KeyGroup.Values.read(groups, section, context));
  }

  private static Integer version(String text) {
    if (!text.matches("(?i)v?\\d{2,3}(\\.0)?")) {
      throw new IllegalArgumentException("write a version such as 64.0");
    }
    return Integer.parseInt(text.replaceAll("(?i)v|\\.0", ""));
  }
}
