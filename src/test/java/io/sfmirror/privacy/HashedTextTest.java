package io.sfmirror.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.describe.ValueKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashedTextTest {
  @ParameterizedTest
  @CsvSource({
    "TEXT, ' Ann@Example.com', ' Ann@Example.com'",
    "TEXT, 'a\u0001b\tc', 'ab\tc'",
    "DECIMAL, 1.5E3, 1500",
    "DECIMAL, 1500.000000, 1500",
    "DECIMAL, 1E999999999, 1E+999999999",
    "INTEGER, many, many",
    "BOOLEAN, 1, true",
    "BOOLEAN, FALSE, false",
    "DATETIME, 2026-03-04T09:00:00.120+0000, 2026-03-04T09:00:00.120Z",
    "DATETIME, 2026-03-04 09:00:00.12+00, 2026-03-04T09:00:00.120Z",
    "DATETIME, 2026-03-04 09:00:00, 2026-03-04T09:00:00.000Z",
    "TIME, 09:00:00, 09:00:00.000Z",
    "TIME, 09:00:00.000Z, 09:00:00.000Z"
  })
  void theTextThatIsHashed(ValueKind kind, String value, String expected) {
    assertThat(HashedText.of(kind, value)).isEqualTo(expected);
  }
}
