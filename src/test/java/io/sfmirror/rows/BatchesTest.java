package io.sfmirror.rows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          aa bb cc       | [[aa, bb], [cc]]
          aaa bb c d     | [[aaa], [bb, c, d]]
          a toolong b    | [[a], [toolong], [b]]
          toolong        | [[toolong]]
          """)
  void bySizeFillsEachBatchUpToTheLimit(String items, String batches) {
    assertThat(Batches.bySize(List.of(items.split(" ")), 4, String::length)).hasToString(batches);
  }
}
