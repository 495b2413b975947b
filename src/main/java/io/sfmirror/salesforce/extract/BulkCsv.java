package io.sfmirror.salesforce.extract;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.salesforce.http.SalesforceFailure;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CSV of a Bulk page. It finds the values in the bytes, and decodes each by itself.
 * Parsing decoded text, as CSV libraries do, takes twice as long, and this is done for every value
 * of a large load.
 *
 * <p>Salesforce puts every value in double quotes and doubles those inside it, but a value without
 * quotes is read too. Lines end with LF or CR LF, and empty ones are skipped.
 */
final class BulkCsv {
  private static final int BUFFER = 1 << 17;
  // Far above 131,072 characters, the longest value in Salesforce, and far below the heap.
  private static final int LARGEST_ROW = 1 << 26;
  private static final int INCOMPLETE = -1;

  private final InputStream in;
  private byte[] bytes;
  // The bytes from start up to end are read and not yet parsed.
  private int start;
  private int end;
  private boolean hasEnded;
  private long parsedBytes;
  // How many values the first line has, or 0 before it.
  private int columns;

  BulkCsv(InputStream in) {
    this(in, BUFFER);
  }

  BulkCsv(InputStream in, int bufferBytes) {
    this.in = in;
    this.bytes = new byte[bufferBytes];
  }

  /** How many bytes the rows so far have had. */
  long parsedBytes() {
    return parsedBytes;
  }

  /** Null after the last line. Throws if a line has another number of values than the first. */
  String @Nullable [] next() throws IOException {
    while (true) {
      while (start < end && (bytes[start] == '\n' || bytes[start] == '\r')) {
        start++;
      }
      String[] row = start < end ? parseRow() : null;
      if (row != null) {
        return row;
      }
      if (!hasEnded) {
        readMore();
      } else if (start < end) {
        throw malformed();
      } else {
        return null;
      }
    }
  }

  /** Null if the buffer ends within the row, which is then parsed again once more has come. */
  private String @Nullable [] parseRow() {
    String[] row = new String[Math.max(1, columns)];
    int at = start;
    for (int count = 0; at < end; count++) {
      if (count == row.length) {
        row = withRoomForMore(row);
      }
      at = bytes[at] == '"' ? parseQuoted(at, row, count) : parsePlain(at, row, count);
      if (at == INCOMPLETE) {
        break;
      }
      byte separator = bytes[at++];
      if (separator != ',') {
        return endRow(row, count + 1, separator, at);
      }
    }
    return null;
  }

  private String[] withRoomForMore(String[] row) {
    if (columns > 0) {
      throw malformed();
    }
    return Arrays.copyOf(row, row.length + 1);
  }

  private String[] endRow(String[] row, int values, byte separator, int next) {
    if ((separator != '\n' && separator != '\r') || values != row.length) {
      throw malformed();
    }
    columns = values;
    parsedBytes += next - start;
    start = next;
    return row;
  }

  /** Stores the value, and returns the position of the byte that follows it. */
  private int parseQuoted(int opening, String[] row, int index) {
    byte[] buffer = bytes;
    int last = end - 1;
    boolean hasQuotes = false;
    int at = opening + 1;
    while (true) {
      while (at < last && buffer[at] != '"') {
        at++;
      }
      if (at >= last) {
        return INCOMPLETE;
      }
      if (buffer[at + 1] != '"') {
        String value = text(opening + 1, at);
        row[index] = hasQuotes ? value.replace("\"\"", "\"") : value;
        return at + 1;
      }
      hasQuotes = true;
      at += 2;
    }
  }

  private int parsePlain(int first, String[] row, int index) {
    for (int at = first; at < end; at++) {
      if (bytes[at] == ',' || bytes[at] == '\n' || bytes[at] == '\r') {
        row[index] = text(first, at);
        return at;
      }
    }
    return INCOMPLETE;
  }

  private String text(int from, int to) {
    return from == to ? "" : new String(bytes, from, to - from, UTF_8);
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
