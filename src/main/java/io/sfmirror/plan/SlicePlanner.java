package io.sfmirror.plan;

import io.sfmirror.checkpoint.Slices;
import io.sfmirror.objects.ReplicatedObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Decides for which rows a reconcile compares every value. It looks at nothing but its arguments.
 */
public final class SlicePlanner {
  private static final int ROWS_PER_CALL = 2000;
  // With two or more long text fields, Salesforce puts no more than this in a reply.
  private static final int LONG_ROWS_PER_CALL = 200;
  private static final int LONGEST_SHORT_TEXT = 255;

  private SlicePlanner() {}

  /**
   * Whether this many whole rows fit one reply, so that comparing every value costs no further
   * call.
   */
  public static boolean fitsOneCall(ReplicatedObject object, long rows) {
    return rows >= 0 && rows <= rowsPerCall(object);
  }

  /** How many whole rows a reply over SOAP has. */
  public static int rowsPerCall(ReplicatedObject object) {
    long longTexts =
        object.fields().stream()
            .filter(field -> field.type().equals("textarea") && field.length() > LONGEST_SHORT_TEXT)
            .count();
    return longTexts < 2 ? ROWS_PER_CALL : LONG_ROWS_PER_CALL;
  }

  /**
   * The rows that the round has yet to compare are spread evenly over the reconciles that it has
   * left. With 3,000 rows, a daily reconcile and 30 days, that is 100 a day. After a pause of 15
   * days at the start, it is 188.
   *
   * @param interval the time between two reconciles
   * @param round the time within which every row is to be compared
   */
  public static long rowsInSlice(
      long rowsLeft, Duration interval, Duration round, Slices reached, Instant now) {
    Duration timeLeft =
        Collections.min(List.of(round, Duration.between(now, reached.roundBegan().plus(round))));
    long reconcilesLeft = 1 + Math.max(0, timeLeft.toMillis() / Math.max(1, interval.toMillis()));
    return Math.max(1, (rowsLeft + reconcilesLeft - 1) / reconcilesLeft);
  }
}
