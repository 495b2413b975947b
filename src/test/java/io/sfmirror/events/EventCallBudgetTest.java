package io.sfmirror.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventCallBudgetTest {
  @ParameterizedTest(name = "{1} of 1000 after {0} hours")
  @CsvSource({"-1, 1000", "0, 1000", "6, 750", "24, 0", "100, 0"})
  void thePollsRaiseTheOrgsCountOnlyDuringTheirFirstDay(int hours, long calls) {
    assertThat(EventCallBudget.stillToSpend(1000, Duration.ofHours(hours))).isEqualTo(calls);
  }
}
