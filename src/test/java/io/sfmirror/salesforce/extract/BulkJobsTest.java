package io.sfmirror.salesforce.extract;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BulkJobsTest {
  @ParameterizedTest(name = "a job of {0} s")
  @CsvSource({"3, 5, 4", "7, 9, 6", "17, 20, 11", "28, 33, 14", "600, 630, 40"})
  void aJobIsNoticedSoonAndInFewPolls(int seconds, int noticedBy, int mostPolls) {
    Duration age = Duration.ZERO;
    int polls = 1;
    for (; age.toSeconds() < seconds; polls++) {
      age = age.plus(BulkJobs.pauseAfter(polls, age));
    }
    assertThat(age).isLessThanOrEqualTo(Duration.ofSeconds(noticedBy));
    assertThat(polls).isLessThanOrEqualTo(mostPolls);
  }
}
