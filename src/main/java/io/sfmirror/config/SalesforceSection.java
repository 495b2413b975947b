package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.secret.Secret;
import io.sfmirror.secret.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Reads the {@code salesforce} section. The keys that are present choose the login flow. */
final class SalesforceSection {
  private static final List<String> LOGIN_KEYS =
      List.of(
          "clientId",
          "clientSecret",
          "username",
          "privateKeyFile",
          "audience",
          "refreshToken",
          "tokenFile",
          "password",
          "securityToken",
          "accessToken",
          "cliAlias");
  static final List<String> KEYS =
      Stream.concat(
              Stream.of(
                  "url",
                  "apiReserve",
                  "readTimeout",
                  "connections",
                  "apiVersion",
                  "eventsUrl",
                  "eventsReserve",
                  "eventsTimeout"),
              LOGIN_KEYS.stream())
          .toList();

  private final Section section;
  private final YamlFile file;
  private final Secrets secrets;

  private SalesforceSection(Section section, YamlFile file, Secrets secrets) {
    this.section = section;
    this.file = file;
    this.secrets = secrets;
  }

  /**
   * With {@code maybeMistyped}, an empty section is put down to a typo that was already reported.
   */
  static SalesforceConfig read(
      Section section, YamlFile file, Secrets secrets, boolean maybeMistyped) {
    boolean quiet = maybeMistyped && KEYS.stream().noneMatch(section::has);
    if (!quiet && !section.has("url") && !section.has("cliAlias")) {
      section.missing(
          "salesforce.url is missing. Set it to your My Domain URL, such as"
              + " https://acme.my.salesforce.com.");
    }
    return new SalesforceConfig(
        section.parsed("url", OrgUrls::parse),
        quiet ? new Login.Cli("") : new SalesforceSection(section, file, secrets).login(),
        section.parsed("apiReserve", ApiReserve::parse, new ApiReserve(20, true)),
        section.parsed("readTimeout", Times::positiveDuration, Duration.ofMinutes(10)),
        section.number("connections", 1, 20, 5),
        section.parsed("apiVersion", SalesforceSection::version),
        events(section));
  }

  private static EventsConfig events(Section section) {
    return new EventsConfig(
        section.parsed("eventsUrl", OrgUrls::parseEventsUrl, OrgUrls.DEFAULT_EVENTS_URL),
        section.parsed("eventsReserve", ApiReserve::parse, new ApiReserve(20, true)),
        // Salesforce sends a keepalive at least every 270 seconds.
        section.parsed("eventsTimeout", Times::positiveDuration, Duration.ofMinutes(5)));
  }

  private static Integer version(String text) {
    if (!text.matches("(?i)v?\\d{2,3}(\\.0)?")) {
      throw new IllegalArgumentException("write a version such as 64.0");
    }
    return Integer.parseInt(text.replaceAll("(?i)v|\\.0", ""));
  }

  private Login login() {
    if (section.has("cliAlias")) {
      flow("the Salesforce CLI's login", List.of("cliAlias"));
      return new Login.Cli(text("cliAlias"));
    }
    if (section.has("accessToken")) {
      flow("a ready token", List.of("accessToken"));
      return new Login.AccessToken(secret("accessToken"));
    }
    if (section.has("privateKeyFile")) {
      flow("JWT bearer", List.of("privateKeyFile", "clientId", "username"), "audience");
      return new Login.JwtBearer(
          text("clientId"),
          text("username"),
          file.resolve(text("privateKeyFile")),
          section.text("audience"));
    }
    if (section.has("refreshToken") || section.has("tokenFile")) {
      flow("a refresh token", List.of("clientId"), "refreshToken", "tokenFile", "clientSecret");
      return new Login.RefreshToken(
          text("clientId"),
          section.has("clientSecret") ? secret("clientSecret") : null,
          section.has("refreshToken") ? secret("refreshToken") : null,
          requireNonNullElse(section.path("tokenFile"), file.resolve(file.name() + ".token")));
    }
    if (section.has("password") || (section.has("username") && !section.has("clientId"))) {
      flow("SOAP login", List.of("username", "password"), "securityToken");
      Secret password = secrets.add(requireNonNullElse(section.verbatim("password"), ""));
      return new Login.Password(
          text("username"), secrets.add(password.reveal() + secret("securityToken").reveal()));
    }
    flow("client credentials", List.of("clientId", "clientSecret"));
    return new Login.ClientCredentials(text("clientId"), secret("clientSecret"));
  }

  private void flow(String name, List<String> required, String... optional) {
    List<String> absent = required.stream().filter(key -> !section.has(key)).toList();
    if (!absent.isEmpty()) {
      section.missing(
          "logging in with "
              + name
              + " needs "
              + String.join(" and ", absent)
              + " under salesforce. See docs/salesforce.md.");
    }
    for (String key : LOGIN_KEYS) {
      if (section.has(key) && !required.contains(key) && !List.of(optional).contains(key)) {
        section.problem(
            key,
            key
                + " does not belong to logging in with "
                + name
                + ", which the other keys choose. Keep the keys of one flow.");
      }
    }
  }

  private String text(String key) {
    return requireNonNullElse(section.text(key), "");
  }

  private Secret secret(String key) {
    return secrets.add(requireNonNullElse(section.verbatim(key), "").strip());
  }
}
