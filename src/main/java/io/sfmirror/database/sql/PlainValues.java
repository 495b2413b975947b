package io.sfmirror.database.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sfmirror.database.dialect.ColumnType;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;

/**
 * Recognizes the usual spellings of numbers and times, which at most need their end cut off, such
 * as .00 or Z. Each method gives the length of what is kept, or 0 if the value needs a closer look.
 * They work on bytes and by hand, as they run for every value.
 */
public final class PlainValues {
  private static final byte[] DATETIME = "0000-00-00T00:00:00.000".getBytes(ISO_8859_1);
  private static final byte[] NO_OFFSET = "+0000".getBytes(ISO_8859_1);

  private PlainValues() {}

  /**
   * A number without an exponent that fits the type. Zeros at the end of its fraction are cut off.
   */
  public static int ofNumber(byte[] text, int from, int to, ColumnType type) {
    int start = text[from] == '-' ? from + 1 : from;
    int point = -1;
    for (int i = start; i < to; i++) {
      if (text[i] == '.' && point < 0) {
        point = i;
      } else if (!isDigit(text[i])) {
        return 0;
      }
    }

    int end = to;
    while (point >= 0 && end > point && (text[end - 1] == '0' || end - 1 == point)) {
      end--;
    }
    int digits = (point < 0 ? end : point) - start;
    int scale = point < 0 ? 0 : Math.max(0, end - point - 1);
    boolean fits = digits > 0 && digits <= type.size() && scale <= type.scale();
    return fits ? end - from : 0;
  }

  public static int ofDate(byte[] text, int from, int to) {
    int length = Values.DATE_LENGTH;
    boolean isDate = to - from == length && hasShape(text, from, length) && isDay(text, from);
    return isDate ? length : 0;
  }

  /** A time in UTC with milliseconds, which is kept without its Z or +0000. */
  public static int ofDatetime(byte[] text, int from, int to) {
    int zone = from + DATETIME.length;
    boolean isUtc =
        (to == zone + 1 && text[zone] == 'Z')
            || (to > zone && Arrays.equals(text, zone, to, NO_OFFSET, 0, NO_OFFSET.length));
    boolean isDatetime =
        isUtc
            && hasShape(text, from, DATETIME.length)
            && isDay(text, from)
            && twoDigits(text, from + 11) < 24
            && twoDigits(text, from + 14) < 60
            && twoDigits(text, from + 17) < 60;
    return isDatetime ? DATETIME.length : 0;
  }

  /** Whether it has digits and punctuation where a datetime has. */
  private static boolean hasShape(byte[] text, int from, int length) {
    for (int i = 0; i < length; i++) {
      if (DATETIME[i] == '0' ? !isDigit(text[from + i]) : text[from + i] != DATETIME[i]) {
        return false;
      }
    }
    return true;
  }

  private static boolean isDay(byte[] text, int from) {
    int year = twoDigits(text, from) * 100 + twoDigits(text, from + 2);
    int month = twoDigits(text, from + 5);
    int day = twoDigits(text, from + 8);
    return year > 0
        && month >= 1
        && month <= 12
        && day >= 1
        && day <= Month.of(month).length(Year.isLeap(year));
  }

  private static int twoDigits(byte[] text, int at) {
    return (text[at] - '0') * 10 + text[at + 1] - '0';
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
