package io.sfmirror.salesforce.extract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.rows.RawRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BulkCsvTest {
  private static List<List<String>> read(String csv, int bufferBytes) throws IOException {
    BulkCsv reader = new BulkCsv(new ByteArrayInputStream(csv.getBytes(UTF_8)), bufferBytes);
    List<List<String>> rows = new ArrayList<>();
    for (RawRows some = reader.next(3); some.size() > 0; some = reader.next(3)) {
      for (int i = 0; i < some.size(); i++) {
        rows.add(List.of(some.row(i)));
      }
    }
    return rows;
  }

  /** In the tables, ^ stands for a double quote, / for LF and ~ for CR. */
  private static String spelled(String text) {
    return text.replace('^', '"').replace('/', '\n').replace('~', '\r');
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                    | []
          ^a^,^b^/^c^,^^/       | [[a, b], [c, ]]
          ^a^,^b^~/^c^,^d^      | [[a, b], [c, d]]
          a,b/,/c,              | [[a, b], [, ], [c, ]]
          ^a^//~/^b^/           | [[a], [b]]
          ^a,/~b^,^^^c^^^^^/    | [[a,/~b, ^c^^]]
          ^Zürich^,^漢😀^/       | [[Zürich, 漢😀]]
          """)
  void readsTheSameWhereverTheBufferEnds(String csv, String rows) throws IOException {
    for (int buffer = 2; buffer < 30; buffer++) {
      assertThat(read(spelled(csv), buffer)).as("buffer of %d", buffer).hasToString(spelled(rows));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "^a^,^b",
        "^a^/^b/",
        "^a^^",
        "^a^b/",
        "^a^,^b^/^c^/",
        "^a^/^b^,^c^/",
        "^a^,^b^/^c^"
      })
  void whatIsCutShortOrMalformedIsRefused(String csv) {
    for (int buffer : new int[] {2, 5, 100}) {
      assertThatThrownBy(() -> read(spelled(csv), buffer)).hasMessageContaining("malformed CSV");
    }
  }

  @Test
  void onlyAValueWithNothingToEscapeIsSimple() throws IOException {
    String csv = spelled("^a b^,^^,x,^it's^,^a^^^,^\\^,^\t^,^é^,^\177^,\\");
    RawRows rows = new BulkCsv(new ByteArrayInputStream(csv.getBytes(UTF_8))).next(1);

    assertThat(IntStream.range(0, 10).filter(column -> rows.simpleEnd(0, column) >= 0))
        .containsExactly(0, 1, 2);
  }

  @Test
  void anyValuesComeBackAsTheyWere() throws IOException {
    Random random = new Random(1);
    int[] characters = "\"\",\n\r\\a é漢😀\0".codePoints().toArray();
    for (int run = 0; run < 300; run++) {
      int columns = 1 + random.nextInt(4);
      List<List<String>> rows = new ArrayList<>();
      StringBuilder csv = new StringBuilder();
      for (int row = random.nextInt(5); row >= 0; row--) {
        List<String> values = new ArrayList<>();
        while (values.size() < columns) {
          int[] picked =
              random
                  .ints(random.nextInt(8), 0, characters.length)
                  .map(i -> characters[i])
                  .toArray();
          values.add(new String(picked, 0, picked.length));
        }
        rows.add(values);
        csv.append(
            values.stream()
                .map(value -> value.replace("\"", "\"\""))
                .collect(joining("\",\"", "\"", "\"\n")));
      }

      assertThat(read(csv.toString(), 2 + random.nextInt(40))).isEqualTo(rows);
    }
  }
}
