package io.sfmirror.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.checkpoint.Slices;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlicePlannerTest {
  private static final Duration DAY = Duration.ofDays(1);

  @ParameterizedTest(name = "{0} rows left on day {1}")
  @CsvSource({
    "3000, 1, 100",
    "3000, 15, 188",
    "100, 30, 100",
    "3000, 45, 3000",
    "5, 1, 1",
    "3100, -400, 100"
  })
  void theRowsThatAreLeftAreSpreadOverTheRestOfTheRound(long rowsLeft, int day, long slice) {
    assertThat(
            SlicePlanner.rowsInSlice(
                rowsLeft,
                DAY,
                Duration.ofDays(30),
                new Slices(Instant.EPOCH, null),
                Instant.EPOCH.plus(DAY.multipliedBy(day))))
        .isEqualTo(slice);
  }
}
