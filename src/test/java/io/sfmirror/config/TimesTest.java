package io.sfmirror.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimesTest {
  @ParameterizedTest
  @CsvSource({
    "2026-03-04,                     2026-03-04T00:00:00Z",
    "' 2024-02-29 ',                 2024-02-29T00:00:00Z",
    "2026-03-04T09:30,               2026-03-04T09:30:00Z",
    "2026-03-04 09:30:15,            2026-03-04T09:30:15Z",
    "2026-03-04t09:30:15z,           2026-03-04T09:30:15Z",
    "2026-03-04T09:30:15.123456789Z, 2026-03-04T09:30:15.123456789Z",
    "2026-03-04T09:30:15.000+0000,   2026-03-04T09:30:15Z",
    "2026-03-04T09:30+01,            2026-03-04T08:30:00Z",
    "2026-03-04T09:30:15+05:30,      2026-03-04T04:00:15Z",
    "2026-03-04 23:30:15-0330,       2026-03-05T03:00:15Z"
  })
  void aPointInTime(String typed, Instant meant) {
    assertThat(Times.instant(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "yesterday",
        "04/03/2026",
        "2026-3-4",
        "2026-02-30",
        "2026-03-04Z",
        "2026-03-04T",
        "2026-03-04T09",
        "2026-03-0409:30",
        "2026-03-04T24:00",
        "2026-03-04T09:30+19:00",
        "2026-03-04T09:30 CET",
        "2026-03-04T09:30:15Z and more"
      })
  void anythingElseIsRefusedWithAnExample(String typed) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Times.instant(typed))
        .withMessageContaining("such as 2026-03-04");
  }
}
