package io.sfmirror.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportedVersionTest {
  /** A row is "from-to" in seconds, with x for a deleted record's. The limit is 9. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
              1-3 3-         | true  | 1-3 changed, 3-9 changed
              1-3 3-         | false | 1-3 changed, 3-9 deleted
              1-3 5-7        | true  | 1-3 deleted, 5-7 deleted
              1-3 3-5x       | false | 1-3 changed, 3-5 deleted
          1-3 3-5x 5-    | true  | 1-3 deleted, 5-9 changed
          3- 1- 3-       | true  | 1-3 changed, 3-9 changed
              1-6 4-12 12-   | true  | 1-4 changed, 4-9 changed
              1- 4-x 6-      | true  | 1-4 deleted, 6-9 changed
              4-x 4- 5-2     | true  | ''
              9- 10-         | true  | ''
          """)
  void rowsBecomeVersionsThatDoNotOverlap(String rows, boolean isFollowed, String expected) {
    List<OtherHistory.Row> parsed =
        Stream.of(rows.split(" ")).map(ImportedVersionTest::row).toList();
    assertThat(
            ImportedVersion.of(parsed, Instant.ofEpochSecond(9), isFollowed).stream()
                .map(
                    version ->
                        version.from().getEpochSecond()
                            + "-"
                            + version.to().getEpochSecond()
                            + " "
                            + version.reason().stored())
                .collect(joining(", ")))
        .isEqualTo(expected);
  }

  private static OtherHistory.Row row(String text) {
    String[] times = text.replace("x", "").split("-");
    Instant to = times.length > 1 ? Instant.ofEpochSecond(Long.parseLong(times[1])) : null;
    return new OtherHistory.Row(
        Instant.ofEpochSecond(Long.parseLong(times[0])), to, text.endsWith("x"), List.of());
  }
}
