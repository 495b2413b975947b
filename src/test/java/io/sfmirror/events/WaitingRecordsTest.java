package io.sfmirror.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.events.pubsub.ChangeNotice;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitingRecordsTest {
  private final WaitingRecords records = new WaitingRecords(Duration.ofSeconds(10));

  private static Instant at(int second) {
    return Instant.ofEpochSecond(second);
  }

  /** A record is named by a letter. Queries never show those in upper case. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # What                                     | Notices, by second | Reads, by second
          a lone change is read at once              | 5a                 | 5a
          so is one after a quiet interval           | 0a 10b 25c         | 0a 10b 25c
          further ones are gathered                  | 0a 1b 2c 9d 11e    | 0a 10bcd 20e
          a record is read once for many notices     | 0a 1b 2b 3b        | 0a 10b
          one that is not shown is asked for again   | 0A                 | 0A 3A 10A
          it goes along with others that are waiting | 0A 1b              | 0A 10Ab
          asking again does not delay the next read  | 0A 4b              | 0A 3A 10Ab
          """)
  void readsComeWhenTheyShould(String what, String notices, String reads) {
    List<String> made = new ArrayList<>();
    for (int second = 0; second < 60; second++) {
      Instant now = at(second);
      String prefix = second + "\\D";
      records.add(
          Stream.of(notices.split(" "))
              .filter(notice -> notice.matches(prefix))
              .map(notice -> new ChangeNotice(notice.replaceAll("\\d", ""), now, false))
              .toList(),
          now);
      if (records.nextReadAt().filter(due -> !due.isAfter(now)).isPresent()) {
        List<WaitingRecords.Entry> taken = records.take(now);
        made.add(
            second
                + taken.stream()
                    .map(entry -> entry.notice().id())
                    .sorted()
                    .collect(Collectors.joining()));
        records.askAgain(
            taken.stream().filter(entry -> entry.notice().id().matches("[A-Z]")).toList());
      }
    }
    assertThat(String.join(" ", made)).isEqualTo(reads);
  }

  @Test
  void noticesOfOneRecordCombineInAnyOrder() {
    records.add(
        List.of(new ChangeNotice("a", at(7), false), new ChangeNotice("a", at(5), true)), at(8));
    assertThat(records.take(at(8)))
        .containsExactly(
            new WaitingRecords.Entry(new ChangeNotice("a", at(7), true), at(5), at(8)));
  }

  @Test
  void aFloodIsForgotten() {
    List<ChangeNotice> most =
        IntStream.range(0, 10_000).mapToObj(n -> new ChangeNotice("" + n, at(0), false)).toList();
    assertThat(records.add(most, at(0))).isTrue();
    assertThat(records.add(List.of(new ChangeNotice("more", at(0), false)), at(0))).isFalse();
    assertThat(records.nextReadAt()).isEmpty();
  }
}
