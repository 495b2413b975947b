package io.sfmirror.sync;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MassDeleteGuardTest {
  @ParameterizedTest(name = "{0} of {1}")
  @CsvSource({
    "1001, 10000, true",
    "1000, 2000, false",
    "1001, 10010, false",
    "91, 100, true",
    "90, 100, false",
    "99, 99, false",
    "0, 0, false"
  })
  void whatCountsAsAMassDelete(long vanished, long total, boolean mass) {
    assertThat(MassDeleteGuard.isMass(vanished, total)).isEqualTo(mass);
  }
}
