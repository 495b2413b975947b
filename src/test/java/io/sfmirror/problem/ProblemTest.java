package io.sfmirror.problem;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProblemTest {
  /** A size, and then the items that are known. */
  private static Problem problem(String extent) {
    List<String> words = List.of(extent.split(" ", -1));
    return Problem.of(
        ProblemKind.SHORT_READ,
        new Problem.Extent(Long.parseLong(words.get(0)), words.subList(1, words.size())),
        "Rows are withheld.");
  }

  @ParameterizedTest(name = "accepted as {0}, now {1}")
  @CsvSource({
    "2 a b, 2 a b, true",
    "2 a b, 1 b, true",
    "2 a b, 3 a b c, false",
    "2 a b, 2 a c, false",
    "2 a b, 1 c, false",
    "30, 30, true",
    "30, 31, false",
    "30, 2 a b, true",
    "2 a b, 3, false"
  })
  void anAcceptanceCoversNoLargerProblem(String accepted, String now, boolean isCovered) {
    assertThat(problem(now).continuing(problem(accepted).asAccepted()).isAccepted())
        .isEqualTo(isCovered);
  }

  @Test
  void anotherCauseMakesItAnotherProblem() {
    Problem stored = problem("1 a").causedBy("one key").asAccepted();
    assertThat(problem("1 a").causedBy("one key").continuing(stored)).isEqualTo(stored);
    Problem other = problem("1 a").causedBy("another key").continuing(stored);
    assertThat(other.isAccepted()).isFalse();
    assertThat(other.id()).isNotEqualTo(stored.id());
  }
}
