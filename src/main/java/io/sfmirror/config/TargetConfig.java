package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.secret.Secret;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The target database and how its tables are named.
 *
 * @param url a secret, as it may carry a password
 * @param driver a JDBC driver jar, for a database that is not built in
 * @param timeout how long the database may be silent before sfmirror asks whether it is still there
 * @param groups the settings that only some databases have
 */
public record TargetConfig(
    Secret url,
    @Nullable String user,
    @Nullable Secret password,
    @Nullable String schema,
    String tablePrefix,
    String workPrefix,
    IdentifierCase identifierCase,
    @Nullable Path templates,
    @Nullable Path driver,
    Duration timeout,
    KeyGroup.Values groups) {
  private static final String DEFAULT_URL = "jdbc:duckdb:salesforce.duckdb";

  static final Keys KEYS = new Keys();

  /** Its value has the scheme in lower case. */
  public static final Key<String> URL = KEYS.custom("url", TargetConfig::readUrl);

  private static final Key<String> USER = KEYS.text("user");
  private static final Key<String> PASSWORD = KEYS.verbatim("password");
  private static final Key<String> SCHEMA = KEYS.text("schema");
  private static final Key<String> TABLE_PREFIX = prefix("tablePrefix", "SF_");
  private static final Key<String> WORK_PREFIX = prefix("workPrefix", "SFW_");
  private static final Key<IdentifierCase> IDENTIFIER_CASE =
      KEYS.choice("identifierCase", IdentifierCase.LOWER);
  private static final Key<Path> TEMPLATES = KEYS.path("templates");
  private static final Key<Path> DRIVER = KEYS.path("driver");
  private static final Key<Duration> TIMEOUT =
      KEYS.parsed("timeout", text -> Times.secondsUpToAnHour(text, 1), Duration.ofSeconds(20));

  private static Key<String> prefix(String name, String fallback) {
    return KEYS.custom(
        name,
        (section, key) ->
            section.isEmptyText(key) ? "" : requireNonNullElse(section.text(key), fallback));
  }

  static TargetConfig read(
      Section section,
      List<UrlScheme> schemes,
      List<KeyGroup<?>> groups,
      KeyGroup.Context context) {
    String tablePrefix = section.get(TABLE_PREFIX);
    String workPrefix = section.get(WORK_PREFIX);
    if (workPrefix.isEmpty() || workPrefix.equalsIgnoreCase(tablePrefix)) {
      section.problem(
          WORK_PREFIX,
          "work tables would collide with the target tables. Give workPrefix a value of its own,"
              + " other than tablePrefix.");
    }
    String password = section.find(PASSWORD);
    String url = readByItsScheme(section, schemes);
    KeyGroup.Values ofGroups = KeyGroup.Values.read(groups, section, context);

    return new TargetConfig(
        context.secrets().addUrl(url),
        section.find(USER),
        password == null ? null : context.secrets().add(password),
        section.find(SCHEMA),
        tablePrefix,
        workPrefix,
        section.get(IDENTIFIER_CASE),
        section.find(TEMPLATES),
        section.find(DRIVER),
        section.get(TIMEOUT),
        ofGroups);
  }

  private static String readUrl(Section section, Key<String> key) {
    if (section.isEmptyText(key)) {
      section.problem(
          key, "target.url is empty. Give a JDBC URL, or remove the key to use DuckDB.");
    }
    String url = requireNonNullElse(section.text(key), DEFAULT_URL);
    Matcher scheme = Pattern.compile("(?i)jdbc:\\w+:").matcher(url);
    if (!scheme.lookingAt()) {
      section.problem(
          key, "target.url must be a JDBC URL, such as jdbc:postgresql://localhost/crm.");
      return url;
    }
    return scheme.group().toLowerCase(Locale.ROOT) + url.substring(scheme.end());
  }

  /** The URL of a database that is not built in is taken as it is. */
  private static String readByItsScheme(Section section, List<UrlScheme> schemes) {
    String url = section.get(URL);
    for (UrlScheme scheme : schemes) {
      if (url.startsWith(scheme.prefix())) {
        return scheme.prefix()
            + scheme.reader().read(url.substring(scheme.prefix().length()), section);
      }
    }
    return url;
  }
}
