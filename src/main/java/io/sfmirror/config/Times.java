package io.sfmirror.config;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations and points in time as people write them. */
public final class Times {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*(\\d{1,6})\\s*(ms|s|m|h|d|w)(?![a-z])");
  private static final Duration LONGEST = Duration.ofDays(36_500);
  private static final DateTimeFormatter DATE_OR_TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          // Lenient, to take +01 and +01:00 as well as Salesforce's +0100.
          .parseLenient()
          .appendOffset("+HH", "Z")
          .optionalEnd()
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          // The default would read February 30 as the month's last day.
          .withResolverStyle(ResolverStyle.STRICT);

  private Times() {}

  /** Reads {@code 90s}, {@code 10m}, {@code 1h30m} or {@code 7d}. */
  public static Duration duration(String text) {
    String lower = text.strip().toLowerCase(Locale.ROOT);
    if (lower.equals("0")) {
      return Duration.ZERO;
    }
    Matcher part = PART.matcher(lower);
    Duration total = Duration.ZERO;
    int end = 0;
    while (part.find()) {
      total = total.plus(unit(part.group(2)).multipliedBy(Long.parseLong(part.group(1))));
      end = part.end();
    }
    if (end == 0 || end < lower.length() || total.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "write a whole number with a unit, such as 30s, 10m, 24h or 7d");
    }
    return total;
  }

  public static Duration positiveDuration(String text) {
    Duration duration = duration(text);
    if (duration.isZero()) {
      throw new IllegalArgumentException("it must be longer than zero");
    }
    return duration;
  }

  /** Reads a duration from {@code leastSeconds} to one hour. */
  public static Duration secondsUpToAnHour(String text, int leastSeconds) {
    Duration duration = duration(text);
    if (duration.toSeconds() < leastSeconds || duration.compareTo(Duration.ofHours(1)) > 0) {
      throw new IllegalArgumentException("it must be from " + leastSeconds + "s to 1h");
    }
    return duration;
  }

  private static Duration unit(String unit) {
    return switch (unit) {
      case "ms" -> Duration.ofMillis(1);
      case "s" -> Duration.ofSeconds(1);
      case "m" -> Duration.ofMinutes(1);
      case "h" -> Duration.ofHours(1);
      case "d" -> Duration.ofDays(1);
      default -> Duration.ofDays(7);
    };
  }

  /** Reads an ISO date or time. Without an offset it is UTC, never the machine's zone. */
  public static Instant instant(String text) {
    try {
      return DATE_OR_TIME.parse(text.strip().replace(' ', 'T'), OffsetDateTime::from).toInstant();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "write a date or time such as 2026-03-04 or 2026-03-04T09:00:00Z", e);
    }
  }

  /** The two largest units, for people to read. */
  public static String format(Duration duration) {
    if (duration.toDays() > 0) {
      return duration.toDays() + "d" + rest(duration.toHoursPart(), "h");
    }
    if (duration.toHours() > 0) {
      return duration.toHours() + "h" + rest(duration.toMinutesPart(), "m");
    }
    return duration.toMinutes() > 0
        ? duration.toMinutes() + "m" + rest(duration.toSecondsPart(), "s")
        : duration.toSeconds() + "s";
  }

  private static String rest(int amount, String unit) {
    return amount == 0 ? "" : " " + amount + unit;
  }

  /**
   * For a zone that Salesforce names. Unlike ZoneId.of, it gives UTC for one that is newer than
   * this Java.
   */
  public static ZoneId zone(String name) {
    return TimeZone.getTimeZone(name).toZoneId();
  }
}
