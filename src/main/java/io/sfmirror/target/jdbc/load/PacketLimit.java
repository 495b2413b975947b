package io.sfmirror.target.jdbc.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Ids;
import io.sfmirror.target.jdbc.dialect.Dialect;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's max_allowed_packet, which bounds a statement and any one value. Other databases have no
 * such limit.
 */
final class PacketLimit {
  // UTF-8 takes at most three bytes for a Java char, and an escaped one takes two.
  private static final int MOST_BYTES_A_CHAR = 3;
  // As JSON inside a statement, a control character takes seven.
  private static final int MOST_BYTES_A_JSON_CHAR = 7;
  // Beside each value, a statement has the column's name and some punctuation.
  private static final int BYTES_A_COLUMN = 80;
  private static final int BYTES_A_STATEMENT = 1000;
  private static final int LARGEST_MEDIUMTEXT = (1 << 24) - 1;

  private final int limit;
  private final boolean rowsTravelInStatements;

  PacketLimit(Dialect dialect) {
    this.limit = dialect.largestPacket();
    this.rowsTravelInStatements = dialect.loadMethod() == Dialect.LoadMethod.MULTI_ROW_INSERT;
  }

  /** A batch ends only after the row that fills it, so room is left for that row. */
  int largestBatch() {
    return limit / 4;
  }

  /**
   * A quick and cautious test, for every row. A large row has to be sent alone, if it fits at all.
   */
  boolean isLarge(@Nullable String[] values) {
    return limit != Integer.MAX_VALUE
        && characters(values) * MOST_BYTES_A_CHAR + overhead(values.length) > limit / 2;
  }

  /** Whether the values at these positions can be sent as one row. */
  boolean admits(@Nullable String[] values, int[] positions) {
    Stream<String> sent = IntStream.of(positions).mapToObj(i -> requireNonNullElse(values[i], ""));
    return rowsTravelInStatements
        ? sent.mapToLong(value -> bytes(value) + TextBatch.escapesIn(value)).sum()
                + overhead(positions.length)
            <= limit
        : sent.allMatch(value -> bytes(value) <= limit);
  }

  String refusal() {
    return "The row is too large for the database's max_allowed_packet of "
        + limit
        + " bytes. Raise that limit";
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

  private static long overhead(int columns) {
    return BYTES_A_STATEMENT + (long) BYTES_A_COLUMN * columns;
  }

  private static long bytes(String value) {
    return value.getBytes(UTF_8).length;
  }

  private static long characters(@Nullable String[] values) {
    long sum = 0;
    for (String value : values) {
      sum += value == null ? 0 : value.length();
    }
    return sum;
  }
}
