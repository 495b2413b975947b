package io.sfmirror.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.failure.BackOff;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollRetriesTest {
  @ParameterizedTest
  @CsvSource({
    "SALESFORCE_ACCESS, false",
    "API_LIMIT, false",
    "DATABASE_ACCESS, true",
    "FILE_IN_USE, true"
  })
  void aRefusedLoginAndTheReserveWaitForTheTimedPoll(Code code, boolean isRetried) {
    assertThat(PollRetries.isWorthRetrying(new Failure(code, "No.", ""))).isEqualTo(isRetried);
  }

  @Test
  void aLoginDuringAnOutageIsRetried() {
    assertThat(PollRetries.isWorthRetrying(SalesforceFailure.page(503).as(Code.SALESFORCE_ACCESS)))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1, 10", "2, 20", "6, 320", "7, 600", "1000, 600"})
  void theWaitDoublesUpToTenMinutes(int failures, int seconds) {
    assertThat(new BackOff(Duration.ofSeconds(10), PollRetries.LONGEST_WAIT).after(failures))
        .hasSeconds(seconds);
  }
}
