package io.sfmirror.salesforce.extract;

import io.sfmirror.rows.RawRows;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Finds the rows and values in the CSV of a Bulk page, without decoding them as a CSV library
 * would.
 *
 * <p>Salesforce puts every value in double quotes and doubles those inside it, but a value without
 * quotes is read too. Lines end with LF or CR LF, and empty ones are skipped.
 */
final class BulkCsv {
  private static final int BUFFER = 1 << 17;
  // Far above 131,072 characters, the longest value in Salesforce, and far below the heap.
  private static final int LARGEST_ROW = 1 << 26;
  private static final int INCOMPLETE = -1;
  private static final boolean[] IS_SIMPLE = new boolean[256];

  static {
    IntStream.range(0, IS_SIMPLE.length).forEach(i -> IS_SIMPLE[i] = RawRows.isSimple(i));
  }

  private final InputStream in;
  private byte[] bytes;
  // The bytes from start up to end are read and not yet parsed.
  private int start;
  private int end;
  private boolean hasEnded;
  // Each value's start and end, in the format of RawRows, and how many entries are in use.
  private int[] bounds = new int[1 << 8];
  private int boundsSize;
  // How many values the first line has, or 0 before it.
  private int columns;

  BulkCsv(InputStream in) {
    this(in, BUFFER);
  }

  BulkCsv(InputStream in, int bufferBytes) {
    this.in = in;
    this.bytes = new byte[bufferBytes];
  }

  /**
   * As many of the next lines as the buffer holds, up to this many, and none after the last. They
   * are valid until the next call. Throws if one has another number of values than the first.
   */
  RawRows next(long most) throws IOException {
    boundsSize = 0;
    int rows = 0;
    while (rows < most) {
      if (parseRow()) {
        rows++;
      } else if (rows > 0 || (hasEnded && start == end)) {
        break;
      } else if (hasEnded) {
        throw malformed();
      } else {
        readMore();
      }
    }
    return new RawRows(bytes, bounds, rows, columns);
  }

  /** False if the buffer ends within the row, which is then parsed again once more has come. */
  private boolean parseRow() {
    while (start < end && isLineEnd(bytes[start])) {
      start++;
    }
    int before = boundsSize;
    int at = start;
    while (at < end) {
      at = bytes[at] == '"' ? parseQuoted(at + 1) : parseUnquoted(at);
      if (at == INCOMPLETE) {
        break;
      }
      byte separator = bytes[at++];
      if (separator != ',') {
        int values = (boundsSize - before) / 2;
        if (!isLineEnd(separator) || (columns > 0 && values != columns)) {
          throw malformed();
        }
        columns = values;
        start = at;
        return true;
      }
    }
    boundsSize = before;
    return false;
  }

  private static boolean isLineEnd(byte character) {
    return character == '\n' || character == '\r';
  }

  /** Notes the value that begins there, and returns the position after its closing quote. */
  private int parseQuoted(int first) {
    byte[] buffer = bytes;
    // The byte after a quote decides what that means, so the last one is not looked at.
    int last = end - 1;
    int at = first;
    while (at < last && IS_SIMPLE[buffer[at] & 0xFF]) {
      at++;
    }
    int simpleEnd = at;

    while (at < last) {
      if (buffer[at] != '"') {
        at++;
      } else if (buffer[at + 1] == '"') {
        at += 2;
      } else {
        addValue(first, at == simpleEnd ? at : -at);
        return at + 1;
      }
    }
    return INCOMPLETE;
  }

  private int parseUnquoted(int first) {
    boolean isSimple = true;
    for (int at = first; at < end; at++) {
      if (bytes[at] == ',' || isLineEnd(bytes[at])) {
        addValue(first, isSimple ? at : -at);
        return at;
      }
      isSimple &= IS_SIMPLE[bytes[at] & 0xFF];
    }
    return INCOMPLETE;
  }

  private void addValue(int first, int signedEnd) {
    if (boundsSize == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * bounds.length);
    }
    bounds[boundsSize++] = first;
    bounds[boundsSize++] = signedEnd;
  }

  /** Fills the buffer, so that even a long row is parsed only a few times. */
  private void readMore() throws IOException {
    int kept = end - start;
    if (kept >= LARGEST_ROW) {
      throw malformed();
    }
    byte[] into = kept > bytes.length / 2 ? new byte[2 * bytes.length] : bytes;
    System.arraycopy(bytes, start, into, 0, kept);
    bytes = into;
    start = 0;
    end = kept + in.readNBytes(bytes, kept, bytes.length - kept);
    hasEnded = end < bytes.length;
    if (hasEnded) {
      // The last line need not have an end of its own.
      bytes[end++] = '\n';
    }
  }

  private static SalesforceFailure malformed() {
    return SalesforceFailure.broken("malformed CSV", null);
  }
}
