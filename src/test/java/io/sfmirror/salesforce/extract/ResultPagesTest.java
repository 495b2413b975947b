package io.sfmirror.salesforce.extract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultPagesTest {
  @ParameterizedTest(name = "{0}, whole {1}, names {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # page | whole | names | all rows | then
          A      | true  | B     | false    | B
          A      | true  | ''    | false    | B
          A      | true  | C     | false    | B
          A      | true  | x     | false    | x
          C      | true  | ''    | true     | ''
          C      | true  | ''    | false    | ''
          A      | false | C     | false    | C
          A      | false | ''    | false    | B
          A      | false | ''    | true     | ''
          x      | false | B     | false    | B
          x      | false | ''    | false    | ''
          """)
  void whichPageComesNext(
      String page, boolean whole, String named, boolean hasAllRows, String next) {
    assertThat(new ResultPages(List.of("A", "B", "C")).next(page, whole, named, hasAllRows))
        .isEqualTo(next);
  }

  @Test
  void theListGoesOnAfterThePiecesOfAPage() {
    ResultPages pages = new ResultPages(List.of("A", "B", "C"));
    assertThat(pages.next("B", false, "x", false)).isEqualTo("x");
    assertThat(pages.next("x", false, "", false)).isEqualTo("C");
  }
}
