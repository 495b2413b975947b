package io.sfmirror.database.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.describe.ValueKind;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainValuesTest {
  private static final ColumnType FIVE_AND_TWO = new ColumnType(ValueKind.DECIMAL, 5, 2, true);

  private interface Recognizer {
    int length(byte[] text, int from, int to);
  }

  /** Between other bytes, as in a page. */
  private static String kept(Recognizer recognizer, String value) {
    byte[] text = ("99" + value + "99").getBytes(ISO_8859_1);
    return value.substring(0, recognizer.length(text, 2, text.length - 2));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "100, 100",
    "100.0, 100",
    "-12.50, -12.5",
    "99999.990, 99999.99",
    "5., 5",
    "100000, ''",
    "1.234, ''",
    "1E3, ''",
    "-, ''",
    ".5, ''",
    "1.2.3, ''",
    "+1, ''",
    "NaN, ''"
  })
  void aNumberIsKeptIfItIsPlainAndFits(String value, String kept) {
    assertThat(kept((text, from, to) -> PlainValues.ofNumber(text, from, to, FIVE_AND_TWO), value))
        .isEqualTo(kept);
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-29T23:59:59.999Z, 2024-02-29T23:59:59.999",
    "2024-02-29T23:59:59.999+0000, 2024-02-29T23:59:59.999",
    "2024-02-29T23:59:59.999+0100, ''",
    "2024-02-29T23:59:59.999, ''",
    "2024-02-29T23:59:59Z, ''",
    "1900-02-29T00:00:00.000Z, ''",
    "0000-01-01T00:00:00.000Z, ''",
    "2024, ''"
  })
  void aDatetimeIsKeptIfItIsInUtc(String value, String kept) {
    assertThat(kept(PlainValues::ofDatetime, value)).isEqualTo(kept);
  }

  @Test
  void itAgreesWithJavaOnWhichTimesExist() {
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      char[] time = "2020-02-28T23:59:59.000".toCharArray();
      random
          .ints(2, 0, time.length)
          .forEach(at -> time[at] = "0123456789-:".charAt(random.nextInt(12)));
      String text = new String(time);
      String day = text.substring(0, 10);

      assertThat(kept(PlainValues::ofDatetime, text + "Z")).isEqualTo(exists(text) ? text : "");
      assertThat(kept(PlainValues::ofDate, day)).isEqualTo(exists(day + "T00:00") ? day : "");
    }
  }

  private static boolean exists(String time) {
    try {
      return LocalDateTime.parse(time).getYear() > 0;
    } catch (DateTimeException e) {
      return false;
    }
  }
}
