package io.sfmirror.target.jdbc.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Ids;
import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.JsonRows;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's max_allowed_packet, which bounds a statement and any one value, or Trino's
 * query.max-length, which bounds a statement. Other databases have no such limit.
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
  private final Dialect.LoadMethod method;

  PacketLimit(Dialect dialect, Dialect.LoadMethod method) {
    this.limit = dialect.largestPacket();
    this.method = method;
  }

  /** A batch ends only after the row that fills it, so room is left for that row. */
  int largestBatch() {
    return switch (method) {
      // JsonRows splits a batch that is too long, so this only keeps most to one statement.
      case JSON -> limit / 10 * 9;
      case PARQUET -> Integer.MAX_VALUE;
      default -> limit / 4;
    };
  }

  /**
   * A quick and cautious test, for every row. A large row has to be sent alone, if it fits at all.
   */
  boolean isLarge(@Nullable String[] values) {
    return limit != Integer.MAX_VALUE
        && characters(values) * MOST_BYTES_A_CHAR + overhead(values.length) > limit / 2;
  }

  /** Whether the values at these positions can be sent as one row. */
  boolean admits(Part part, @Nullable String[] values, int[] positions) {
    Stream<String> sent = IntStream.of(positions).mapToObj(i -> requireNonNullElse(values[i], ""));
    return switch (method) {
      case PARQUET -> true;
      case JSON -> new JsonRows(part.columns()).fits(JsonBatch.pick(values, positions), limit);
      case MULTI_ROW_INSERT ->
          sent.mapToLong(value -> bytes(value) + TextBatch.escapesIn(value)).sum()
                  + overhead(positions.length)
              <= limit;
      default -> sent.allMatch(value -> bytes(value) <= limit);
    };
  }

  String refusal() {
    return method == Dialect.LoadMethod.JSON
        ? "The row is too large for a statement of " + limit + " characters. Set target.staging"
        : "The row is too large for the database's max_allowed_packet of "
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
