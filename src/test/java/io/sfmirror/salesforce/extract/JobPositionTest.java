package io.sfmirror.salesforce.extract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** These texts are stored in checkpoints. */
class JobPositionTest {
  @ParameterizedTest
  @CsvSource({
    "bulk:750A:65:0:,                0,  '',   0, false",
    "bulk:750A:65:25:MjU,            25, MjU,  0, false",
    "bulk:750A:65/unlisted:25:a:b/c, 25, a:b/c, 0, false",
    "bulk:750A:65/7/001B:25:MjU,     32, MjU,  7, false",
    "bulk:750A:65:40:null,           40, null, 0, true"
  })
  void aCursorIsReadAndWrittenAgain(
      String cursor, long rows, String locator, long rowsOfPage, boolean hasEnded) {
    JobPosition position = JobPosition.parse(cursor).orElseThrow();

    assertThat(position)
        .returns("750A", JobPosition::job)
        .returns(65, JobPosition::version)
        .returns(rows, JobPosition::rows)
        .returns(locator, JobPosition::locator)
        .returns(rowsOfPage, JobPosition::rowsOfPage)
        .returns(hasEnded, JobPosition::hasEnded)
        .returns(cursor.replace("/unlisted", ""), JobPosition::cursor);
  }

  @Test
  void aSplitReadsCursorNamesTheJobsOfAllRanges() {
    assertThat(
            SplitRead.jobsIn("bulk:750A:65:0:\t001A\tid:001B\t001C\t\t001D\tbulk:750B:65:9:null"))
        .map(JobPosition::job)
        .containsExactly("750A", "750B");
  }
}
