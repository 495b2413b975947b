package io.sfmirror.privacy;

import io.sfmirror.config.Times;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.ValueKind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The text that is hashed for a value. SOAP, Bulk and the databases each spell numbers and times in
 * their own way, and a value must have one hash wherever it came from.
 */
final class HashedText {
  private static final DateTimeFormatter DATETIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("HH:mm:ss.SSS'Z'", Locale.ROOT);
  private static final int MOST_ZEROS = 1000;

  private HashedText() {}

  /** Null for an empty value, as Salesforce stores no empty text. */
  static @Nullable String hash(
      ValueKind kind, @Nullable String value, UnaryOperator<String> hasher) {
    String text = value == null || value.isEmpty() ? "" : of(kind, value);
    return text.isEmpty() ? null : hasher.apply(text);
  }

  /** A value that is not of its kind stays as it is. */
  static String of(ValueKind kind, String value) {
    try {
      return switch (kind) {
        // Salesforce drops some characters over SOAP, and sends them over Bulk.
        case ID, TEXT, DATE -> Values.text(value);
        case BOOLEAN -> String.valueOf(value.equals("1") || value.equalsIgnoreCase("true"));
        case INTEGER, DECIMAL -> number(new BigDecimal(value).stripTrailingZeros());
        case DATETIME -> DATETIME.format(Times.instant(value));
        case TIME -> TIME.format(LocalTime.parse(value.replace("Z", "")));
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      return value;
    }
  }

  /** Written out, 1E999999999 would fill the heap. */
  private static String number(BigDecimal number) {
    return Math.abs((long) number.scale()) > MOST_ZEROS
        ? number.toString()
        : number.toPlainString();
  }
}
