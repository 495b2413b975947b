package io.sfmirror.salesforce.extract;

import io.sfmirror.rows.IdRange;
import io.sfmirror.rows.Ids;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Finds the Ids at which to cut a query's rows into ranges of about the same size.
 *
 * <p>Salesforce hands out Ids in blocks that lie far apart, so equal steps from the lowest Id to
 * the highest would put most rows into one range. Instead, the rows are known as a list of
 * segments, at first one. A segment in which a range should end is cut where that would be if its
 * Ids were spread evenly, and the pieces are measured. Each piece shrinks to its own lowest and
 * highest Id, so every round removes empty space, and the next guess is better.
 */
final class EvenRanges {
  private static final int MOST_ROUNDS = 10;
  // By this share of its size, a range may end too early or too late.
  private static final double TOLERANCE = 0.02;

  /** The lowest and the highest Id of some rows, and how many they are. That may be an estimate. */
  record Segment(String first, String last, double rows) {}

  /** Asks Salesforce about several ranges at once. */
  interface Measurer {
    /** A segment for each of the ranges that has rows, in order. Empty if there is no answer. */
    Optional<List<Segment>> measure(List<IdRange> ranges);
  }

  private final int ranges;
  private final long negligibleRows;

  /** Ranges that are off by no more than {@code negligibleRows} are not worth another round. */
  EvenRanges(int ranges, long negligibleRows) {
    this.ranges = ranges;
    this.negligibleRows = negligibleRows;
  }

  /**
   * The last Id of each range but the last, ascending. There are fewer than wanted if the measurer
   * stops answering early.
   */
  List<String> bounds(List<Segment> whole, Measurer measurer) {
    List<Segment> segments = whole;
    for (int round = 0; round < MOST_ROUNDS; round++) {
      List<Segment> next = new ArrayList<>();
      List<IdRange> pieces = new ArrayList<>();
      double size = rowsOf(segments) / ranges;
      double before = 0;
      for (Segment segment : segments) {
        List<String> cuts = cutsIn(segment, before, size);
        if (cuts.isEmpty()) {
          next.add(segment);
        } else {
          pieces.addAll(piecesOf(segment, cuts));
        }
        before += segment.rows();
      }

      List<Segment> measured = pieces.isEmpty() ? null : measurer.measure(pieces).orElse(null);
      if (measured == null) {
        break;
      }
      next.addAll(measured);
      next.sort(Comparator.comparing(Segment::first));
      segments = next;
    }
    return nearestEnds(segments);
  }

  /** Where ranges should end within the segment, which has this many rows before it. */
  private List<String> cutsIn(Segment segment, double before, double size) {
    double slack = Math.max((double) negligibleRows, size * TOLERANCE);
    return IntStream.range(1, ranges)
        .mapToDouble(range -> range * size - before)
        .filter(rows -> rows > slack && rows < segment.rows() - slack)
        .mapToObj(rows -> IdNumbers.between(segment.first(), segment.last(), rows / segment.rows()))
        .filter(cut -> !Ids.same(cut, segment.last()))
        .distinct()
        .toList();
  }

  private static List<IdRange> piecesOf(Segment segment, List<String> cuts) {
    List<IdRange> pieces = new ArrayList<>();
    String after = IdNumbers.before(segment.first());
    for (String cut : cuts) {
      pieces.add(new IdRange(after, cut));
      after = cut;
    }
    pieces.add(new IdRange(after, segment.last()));
    return pieces;
  }

  /** A range ends with the segment that takes it closest to its share of the rows. */
  private List<String> nearestEnds(List<Segment> segments) {
    double size = rowsOf(segments) / ranges;
    List<String> bounds = new ArrayList<>();
    double before = 0;
    for (int i = 0; i + 1 < segments.size(); i++) {
      // A wanted end is nearest to this segment's end if it lies between its middle and the next's.
      double middle = before + segments.get(i).rows() / 2;
      before += segments.get(i).rows();
      double nextMiddle = before + segments.get(i + 1).rows() / 2;
      if (Math.floor(middle / size) < Math.floor(nextMiddle / size)) {
        bounds.add(segments.get(i).last());
      }
    }
    return bounds;
  }

  private static double rowsOf(List<Segment> segments) {
    return segments.stream().mapToDouble(Segment::rows).sum();
  }
}
