package io.sfmirror.database.load;

import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RawRows;
import org.jspecify.annotations.Nullable;

/**
 * The database's limit on the size of a statement or a value, as it concerns rows on their way in.
 */
public record PacketLimit(int limit) {
  // UTF-8 takes at most three bytes for a Java char, and an escaped one takes two.
  private static final int MOST_BYTES_A_CHAR = 3;
  // As JSON inside a statement, a control character takes seven.
  private static final int MOST_BYTES_A_JSON_CHAR = 7;
  // Beside each value, a statement has the column's name and some punctuation.
  private static final int BYTES_A_COLUMN = 80;
  private static final int BYTES_A_STATEMENT = 1000;
  // A hash, a time, or a number with all the digits that a column can have.
  private static final int LONGEST_CONVERTED_VALUE = 200;
  private static final int LARGEST_MEDIUMTEXT = (1 << 24) - 1;

  /**
   * A quick and cautious test, for every row. A large row has to be sent alone, if it fits at all.
   */
  boolean isLarge(@Nullable String[] values) {
    return limit != Integer.MAX_VALUE
        && characters(values) * MOST_BYTES_A_CHAR + overhead(values.length) > limit / 2;
  }

  /**
   * Whether a row of these may be large. A number that is written out can grow, but only so far.
   */
  boolean mayBeLarge(RawRows rows, int columns) {
    long mostCharacters = rows.bytes().length + (long) LONGEST_CONVERTED_VALUE * columns;
    return limit != Integer.MAX_VALUE
        && mostCharacters * MOST_BYTES_A_CHAR + overhead(columns) > limit / 2;
  }

  /** The row's values, with long ones cut if the whole would not fit into sfmirror_rejects. */
  @Nullable String[] forRejects(@Nullable String[] raw) {
    long room =
        (Math.min(limit, LARGEST_MEDIUMTEXT) - overhead(raw.length)) / MOST_BYTES_A_JSON_CHAR;
    if (limit == Integer.MAX_VALUE || characters(raw) <= room) {
      return raw;
    }
    int longest = (int) Math.max(Ids.LENGTH, room / raw.length);
    @Nullable String[] cut = raw.clone();
    for (int i = 0; i < cut.length; i++) {
      String value = cut[i];
      cut[i] = value == null ? null : RowConverter.shortened(value, longest);
    }
    return cut;
  }

  /** What a statement of one row takes beside its values. */
  public static long overhead(int columns) {
    return BYTES_A_STATEMENT + (long) BYTES_A_COLUMN * columns;
  }

  private static long characters(@Nullable String[] values) {
    long sum = 0;
    for (String value : values) {
      sum += value == null ? 0 : value.length();
    }
    return sum;
  }
}
