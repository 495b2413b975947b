package io.sfmirror.salesforce.extract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.rows.IdRange;
import io.sfmirror.salesforce.extract.EvenRanges.Segment;
import io.sfmirror.simulator.RecordIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvenRangesTest {
  private static final int ROWS = 20_000;

  /** Blocks of any size, anything from near to very far apart, each with its own density. */
  private static List<String> clusteredIds(int blocks, long seed) {
    Random random = new Random(seed);
    List<String> ids = new ArrayList<>();
    long number = 1;
    long step = 1;
    for (int i = 0; i < ROWS; i++) {
      if (random.nextInt(ROWS) < blocks - 1) {
        number += (long) Math.pow(62, 3 + 5 * random.nextDouble());
        step = 1 + random.nextInt(200);
      }
      ids.add(RecordIds.numbered("001", "Ra", number += step));
    }
    return ids;
  }

  private static List<String> within(List<String> ids, IdRange range) {
    return ids.stream()
        .filter(
            id ->
                range.after() == null
                    || id.substring(0, 15).compareTo(range.after().substring(0, 15)) > 0)
        .filter(
            id ->
                range.upTo() == null
                    || id.substring(0, 15).compareTo(range.upTo().substring(0, 15)) <= 0)
        .toList();
  }

  private static List<Segment> segments(List<String> ids, List<IdRange> ranges) {
    return ranges.stream()
        .map(range -> within(ids, range))
        .filter(some -> !some.isEmpty())
        .map(some -> new Segment(some.get(0), some.get(some.size() - 1), some.size()))
        .toList();
  }

  @ParameterizedTest(name = "{0} blocks into {1} ranges")
  @CsvSource({"1, 2, 2", "1, 20, 20", "3, 5, 30", "12, 5, 50", "12, 10, 90", "40, 10, 120"})
  void clusteredIdsAreCutEvenlyWithFewQueries(int blocks, int ranges, int mostQueries) {
    for (long seed = 0; seed < 3; seed++) {
      List<String> ids = clusteredIds(blocks, seed);
      AtomicInteger queries = new AtomicInteger();

      List<String> bounds =
          new EvenRanges(ranges, 0)
              .bounds(
                  segments(ids, List.of(IdRange.ALL)),
                  pieces -> {
                    queries.addAndGet(pieces.size());
                    return Optional.of(segments(ids, pieces));
                  });

      assertThat(bounds).hasSize(ranges - 1).isSorted();
      for (int i = 0; i < ranges; i++) {
        IdRange range =
            new IdRange(i == 0 ? null : bounds.get(i - 1), i == ranges - 1 ? null : bounds.get(i));
        assertThat(within(ids, range)).as("seed %d", seed).hasSizeLessThan(ROWS / ranges * 11 / 10);
      }
      assertThat(queries.get()).as("seed %d", seed).isLessThanOrEqualTo(mostQueries);
    }
  }

  @Test
  void whatIsKnownIsUsedWhenTheAnswersStop() {
    List<Segment> known =
        List.of(
            new Segment("001000000000001", "001000000000009", 9),
            new Segment("001000000001001", "001000000009009", 91));

    assertThat(new EvenRanges(4, 0).bounds(known, pieces -> Optional.empty()))
        .containsExactly("001000000000009");
    assertThat(new EvenRanges(4, 0).bounds(List.of(), pieces -> Optional.empty())).isEmpty();
  }

  @Test
  void aSingleIdIsNotCutHoweverManyRowsClaimIt() {
    List<Segment> one = List.of(new Segment("001000000000001AAA", "001000000000001AAA", 1000));

    assertThat(new EvenRanges(4, 0).bounds(one, pieces -> Optional.of(one))).isEmpty();
  }
}
