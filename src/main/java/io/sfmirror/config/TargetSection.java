package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.secret.Secrets;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the {@code target} section. */
final class TargetSection {
  static final List<String> KEYS =
      Stream.concat(
              Stream.of(
                  "url",
                  "user",
                  "password",
                  "schema",
                  "tablePrefix",
                  "workPrefix",
                  "identifierCase",
                  "templates",
                  "driver",
                  "timeout"),
              TrinoSection.KEYS.stream())
          .toList();
  private static final String DUCKDB = "jdbc:duckdb:";

  private TargetSection() {}

  static TargetConfig read(Section section, YamlFile file, Secrets secrets, S3Config s3) {
    String tablePrefix = prefix(section, "tablePrefix", "SF_");
    String workPrefix = prefix(section, "workPrefix", "SFW_");
    if (workPrefix.isEmpty() || workPrefix.equalsIgnoreCase(tablePrefix)) {
      section.problem(
          "workPrefix",
          "work tables would collide with the target tables. Give workPrefix a value of its own,"
              + " other than tablePrefix.");
    }
    String password = section.verbatim("password");
    String url = url(section, file);
    TrinoConfig trino = TrinoSection.read(section, url, s3);
    String schema = section.text("schema");
    return new TargetConfig(
        secrets.addUrl(url),
        section.text("user"),
        password == null ? null : secrets.add(password),
        // Trino has every name in lower case.
        trino == null || schema == null ? schema : schema.toLowerCase(Locale.ROOT),
        tablePrefix,
        workPrefix,
        section.choice("identifierCase", IdentifierCase.LOWER),
        section.path("templates"),
        section.path("driver"),
        section.parsed("timeout", TargetSection::timeout, Duration.ofSeconds(20)),
        trino);
  }

  private static Duration timeout(String text) {
    Duration timeout = Times.duration(text);
    if (timeout.toSeconds() < 1 || timeout.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException("it must be from 1s to 1h");
    }
    return timeout;
  }

  private static String prefix(Section section, String key, String fallback) {
    return section.isEmptyText(key) ? "" : requireNonNullElse(section.text(key), fallback);
  }

  /** The driver would quote such a password in its error, or send it to name resolution. */
  private static boolean hidesPassword(String prefix, String rest) {
    return prefix.matches("jdbc:(postgresql|mysql|mariadb|trino):")
        && (rest.matches("//[^/?#@:,\\[(]*:\\d*[^\\d/?#@,][^/?#@]*[/?#].*@.*")
            || rest.matches("(?is)[^?]*\\s(password|pwd)\\b.*")
            || (prefix.matches("jdbc:(postgresql|trino):") && rest.matches("//[^/?]*@.*")));
  }

  private static String url(Section section, YamlFile file) {
    if (section.isEmptyText("url")) {
      section.problem(
          "url", "target.url is empty. Give a JDBC URL, or remove the key to use DuckDB.");
    }
    String url = requireNonNullElse(section.text("url"), DUCKDB + "salesforce.duckdb");
    Matcher scheme = Pattern.compile("(?i)jdbc:\\w+:").matcher(url);
    if (!scheme.lookingAt()) {
      section.problem(
          "url", "target.url must be a JDBC URL, such as jdbc:postgresql://localhost/crm.");
      return url;
    }
    String prefix = scheme.group().toLowerCase(Locale.ROOT);
    String rest = url.substring(scheme.end());
    if (hidesPassword(prefix, rest)) {
      section.problem(
          "url",
          "target.url has a user or password where the driver would read a host or database. Give"
              + " them as target.user and target.password.");
    }
    if (!prefix.equals(DUCKDB)) {
      return prefix + rest;
    }
    if (rest.isEmpty() || rest.matches(":?memory:.*")) {
      section.problem(
          "url",
          "an in-memory DuckDB would lose every row on exit. Name a file:"
              + " jdbc:duckdb:salesforce.duckdb.");
      return url;
    }
    return DUCKDB + file.resolve(rest);
  }
}
