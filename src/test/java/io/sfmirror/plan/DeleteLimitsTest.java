package io.sfmirror.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.checkpoint.DeleteContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeleteLimitsTest {
  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource({
    // Vanished, total, too many where a log covers the period, too many elsewhere.
    "850, 1000, true, false",
    "29, 30, true, false",
    "11, 100, true, false",
    "10, 100, false, false",
    "10, 10, false, false",
    "11, 110, false, false",
    "1000, 1000000, false, false",
    "1001, 1000000, true, false",
    "1001, 10000, true, true",
    "1000, 2000, true, false",
    "1001, 10010, true, false",
    "91, 100, true, true",
    "90, 100, true, false",
    "99, 99, true, false",
    "0, 0, false, false"
  })
  void howManyRowsMayVanish(long vanished, long total, boolean withLog, boolean withoutLog) {
    assertThat(
            new DeleteLimits(false, false, true, DeleteContext.NONE)
                .tooManyVanished(vanished, total))
        .isEqualTo(withLog);
    assertThat(
            new DeleteLimits(false, false, false, DeleteContext.NONE)
                .tooManyVanished(vanished, total))
        .isEqualTo(withoutLog);
    assertThat(
            new DeleteLimits(false, true, true, DeleteContext.NONE)
                .tooManyVanished(vanished, total))
        .as("with massDelete: allow")
        .isFalse();
  }

  @ParameterizedTest(name = "{0} of {1}, formerly {2}")
  @CsvSource({
    "10, 100, 0, false",
    "11, 100, 0, true",
    "1, 3, 0, true",
    "11, 5000, 100, true",
    "0, 0, 0, false"
  })
  void howManyRowsANewFilterMayRemove(long filtered, long total, long before, boolean tooMany) {
    DeleteContext marks = new DeleteContext(true, before, false);
    assertThat(new DeleteLimits(false, true, true, marks).tooManyFiltered(filtered, total))
        .isEqualTo(tooMany);
    assertThat(new DeleteLimits(true, false, true, marks).tooManyFiltered(filtered, total))
        .as("with --allow-mass-delete")
        .isFalse();
  }
}
