package io.sfmirror.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Some rows, still in the UTF-8 bytes in which Bulk sent them. Most values go to the database just
 * as they are, and making a String of each takes longer than all else that is done to them.
 *
 * <p>A value is <em>simple</em> if it has only printable ASCII, and no quote, apostrophe or
 * backslash. So no format has to escape anything in it.
 */
public final class RawRows {
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final byte[] bytes;
  private final int[] bounds;
  private final int size;
  private final int columns;
  // Null until a value is replaced.
  private @Nullable String @Nullable [] replacements;

  /**
   * @param bounds for each value, row by row, where it starts and where it ends. The end is negated
   *     unless the value is simple. In a value that is not, two quotes stand for one.
   */
  public RawRows(byte[] bytes, int[] bounds, int size, int columns) {
    this.bytes = bytes;
    this.bounds = bounds;
    this.size = size;
    this.columns = columns;
  }

  public static boolean isSimple(int character) {
    return character >= ' ' && character <= '~' && "\"'\\".indexOf(character) < 0;
  }

  /** The number of rows. */
  public int size() {
    return size;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int start(int row, int column) {
    return bounds[2 * (row * columns + column)];
  }

  /** Negative unless the value is simple. */
  public int simpleEnd(int row, int column) {
    return bounds[2 * (row * columns + column) + 1];
  }

  /** The value if it is spelled true or false, and otherwise null. It decodes nothing. */
  public @Nullable Boolean bool(int row, int column) {
    int start = start(row, column);
    int end = simpleEnd(row, column);
    boolean value = end - start == TRUE.length;
    byte[] word = value ? TRUE : FALSE;
    boolean matches = end > start && Arrays.equals(bytes, start, end, word, 0, word.length);
    return matches ? value : null;
  }

  /** Empty where Salesforce has no value. */
  public String text(int row, int column) {
    String replaced = replacements == null ? null : replacements[row * columns + column];
    if (replaced != null) {
      return replaced;
    }
    int start = start(row, column);
    int end = simpleEnd(row, column);
    String text = new String(bytes, start, Math.abs(end) - start, UTF_8);
    return end < 0 ? text.replace("\"\"", "\"") : text;
  }

  public @Nullable String[] row(int row) {
    @Nullable String[] values = new String[columns];
    Arrays.setAll(values, column -> text(row, column));
    return values;
  }

  /** The old bytes stay in the buffer, but the value's bounds no longer lead to them. */
  public void replace(int row, int column, String text) {
    if (replacements == null) {
      replacements = new String[size * columns];
    }
    int value = row * columns + column;
    replacements[value] = text;
    // Empty and not simple, so that it is read only through text().
    bounds[2 * value] = 1;
    bounds[2 * value + 1] = -1;
  }

  /** The same rows, with the columns at these positions. It has to come before any replacement. */
  public RawRows withColumns(int[] sources) {
    int[] picked = new int[2 * size * sources.length];
    for (int value = 0; value < size * sources.length; value++) {
      int source = value / sources.length * columns + sources[value % sources.length];
      System.arraycopy(bounds, 2 * source, picked, 2 * value, 2);
    }
    return new RawRows(bytes, picked, size, sources.length);
  }
}
