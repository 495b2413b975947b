package io.sfmirror.database.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.describe.ValueKind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Checks Salesforce's text and gives it the one spelling that every loader takes. No value passes
 * through a double, a time zone or a locale. A value that is not of its kind gives null.
 */
public final class Values {
  public static final String TRUE = "1";
  public static final String FALSE = "0";
  public static final int DATE_LENGTH = 10;

  private static final DateTimeFormatter DATETIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS", Locale.ROOT);

  private Values() {}

  /** Drops the characters that XML cannot carry, as Salesforce does over SOAP. */
  public static String text(String value) {
    for (int i = 0; i < value.length(); i++) {
      if (isIllegal(value.charAt(i))) {
        StringBuilder kept = new StringBuilder(value.length());
        value.chars().filter(c -> !isIllegal((char) c)).forEach(c -> kept.append((char) c));
        return kept.toString();
      }
    }
    return value;
  }

  private static boolean isIllegal(char c) {
    return c < ' ' ? c != '\t' && c != '\n' && c != '\r' : c >= 0xFFFE;
  }

  public static @Nullable String bool(String value) {
    return switch (value) {
      case "true", "TRUE", "1" -> TRUE;
      case "false", "FALSE", "0" -> FALSE;
      default -> null;
    };
  }

  /**
   * The number without trailing zeros, if it is written plainly and fits; the common, fast case.
   */
  public static @Nullable String plainNumber(String value, ColumnType type) {
    byte[] bytes = value.getBytes(ISO_8859_1);
    int kept = PlainValues.ofNumber(bytes, 0, bytes.length, type);
    return kept == 0 ? null : value.substring(0, kept);
  }

  public static @Nullable BigDecimal number(String value) {
    try {
      return value.chars().allMatch(c -> c < 128)
          ? new BigDecimal(value).stripTrailingZeros()
          : null;
    } catch (NumberFormatException | ArithmeticException e) {
      return null;
    }
  }

  public static boolean fits(BigDecimal number, ColumnType type) {
    if (number.scale() > type.scale()) {
      return false;
    }
    long digits = number.signum() == 0 ? 0 : (long) number.precision() - number.scale();
    boolean bigint = type.kind() == ValueKind.INTEGER && type.size() == ColumnType.BIGINT_DIGITS;
    return digits <= type.size()
        || (bigint && digits == type.size() + 1L && number.toBigInteger().bitLength() < Long.SIZE);
  }

  /** {@code 2024-03-01}, {@code 2024-03-01T10:00:00.000} in UTC, or {@code 10:00:00.000}. */
  public static @Nullable String temporal(ValueKind kind, String value) {
    byte[] bytes = value.getBytes(ISO_8859_1);
    try {
      if (kind == ValueKind.DATE) {
        return PlainValues.ofDate(bytes, 0, bytes.length) > 0 ? value : null;
      }
      if (kind == ValueKind.TIME) {
        return inMilliseconds(
            LocalTime.parse(value.endsWith("Z") ? value.substring(0, value.length() - 1) : value),
            TIME);
      }
      int kept = PlainValues.ofDatetime(bytes, 0, bytes.length);
      if (kept > 0) {
        return value.substring(0, kept);
      }
      OffsetDateTime utc =
          OffsetDateTime.parse(value.replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2"))
              .withOffsetSameInstant(ZoneOffset.UTC);
      return utc.getYear() > 0 && utc.getYear() <= 9999 ? inMilliseconds(utc, DATETIME) : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static @Nullable String inMilliseconds(TemporalAccessor time, DateTimeFormatter format) {
    return time.get(ChronoField.NANO_OF_SECOND) % 1_000_000 == 0 ? format.format(time) : null;
  }

  public static String of(Instant time) {
    return DATETIME.format(time.atOffset(ZoneOffset.UTC));
  }

  // By hand, as this runs for every value, and DateTimeFormatter takes 10 to 30 times as long.
  public static LocalDate date(String text) {
    return LocalDate.of(digits(text, 0, 4, '-'), digits(text, 5, 2, '-'), digits(text, 8, 2, '\0'));
  }

  public static LocalTime time(String text, int at) {
    return LocalTime.of(
        digits(text, at, 2, ':'),
        digits(text, at + 3, 2, ':'),
        digits(text, at + 6, 2, '.'),
        digits(text, at + 9, 3, '\0') * 1_000_000);
  }

  private static int digits(String text, int at, int count, char then) {
    int number = 0;
    for (int i = at; i < at + count; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        throw new DateTimeException("not a digit");
      }
      number = number * 10 + digit;
    }
    if (then != '\0' && text.charAt(at + count) != then) {
      throw new DateTimeException("not a separator");
    }
    return number;
  }

  /** Whether the database's own conversion of this text to the type would keep its value. */
  public static boolean convertsExactly(String text, ColumnType type) {
    if (type.kind().isNumber()) {
      BigDecimal number = number(text);
      return number != null && fits(number, type) && number.toPlainString().equals(text);
    }
    boolean lacksZone = type.kind() == ValueKind.DATETIME && !text.endsWith("Z");
    return (type.kind() == ValueKind.BOOLEAN
            ? bool(text)
            : temporal(type.kind(), lacksZone ? text + "Z" : text))
        != null;
  }
}
