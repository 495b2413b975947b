package io.sfmirror.salesforce.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          120                           | 120
          Wed, 04 Mar 2026 09:00:30 GMT | 30
          Wed, 04 Mar 2026 08:00:00 GMT | 0
          999999999999999999            | 3600
          -5                            | 0
          soon                          | 0
          """)
  void theHeaderAsksFor(String value, long seconds) {
    HttpHeaders headers =
        HttpHeaders.of(
            Map.of("Retry-After", List.of(value), "Date", List.of("Wed, 04 Mar 2026 09:00:00 GMT")),
            (name, text) -> true);
    assertThat(RetryAfter.askedBy(headers)).hasSeconds(seconds);
  }
}
