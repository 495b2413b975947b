package io.sfmirror.database.trino;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrinoReleaseTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "351, true, ''",
    "468-e.4, true, ''",
    "469, false, ''",
    "476, false, ''",
    "477, false, write rows twice",
    "478, false, MERGE_TARGET_ROW_MULTIPLE_MATCHES",
    "483-e.1, false, MERGE_TARGET_ROW_MULTIPLE_MATCHES",
    "484, false, ''",
    "testversion, false, ''"
  })
  void whatIsKnownOfARelease(String version, boolean isRefused, String fault) {
    TrinoRelease release = new TrinoRelease(version);

    assertThat(catchThrowable(release::requireSupported) != null).isEqualTo(isRefused);
    assertThat(release.knownFault().isEmpty()).isEqualTo(fault.isEmpty());
    assertThat(release.knownFault().orElse("")).contains(fault);
  }
}
