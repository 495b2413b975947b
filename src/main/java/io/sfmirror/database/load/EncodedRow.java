package io.sfmirror.database.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/**
 * A row as it goes into a batch. Each value is either a String, or a stretch of the bytes that
 * Salesforce sent, with nothing in it to escape.
 */
public final class EncodedRow {
  final @Nullable String[] values;
  final byte[] bytes;
  // For each value, where its bytes start, and how many they are. With none, it is in values.
  final int[] starts;
  final int[] lengths;

  /** The two arrays are as long as a row, and may serve one row after another. */
  EncodedRow(byte[] bytes, int[] starts, int[] lengths) {
    this.values = new String[starts.length];
    this.bytes = bytes;
    this.starts = starts;
    this.lengths = lengths;
  }

  @Nullable String[] asStrings() {
    for (int i = 0; i < values.length; i++) {
      if (lengths[i] > 0 && values[i] == null) {
        values[i] = new String(bytes, starts[i], lengths[i], ISO_8859_1);
      }
    }
    return values;
  }
}
