package io.sfmirror.database.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A batch encoded as the bytes that go to the server. */
public abstract class TextBatch implements RowBatch {
  /** Both formats escape with a backslash. */
  protected enum Format {
    /** For COPY and LOAD DATA. */
    TABS("", '\t', "\n", "\\N"),
    /** For MySQL's INSERT; every row ends with a comma. */
    VALUES("(", ',', "),", "NULL");

    private final String rowStart;
    private final byte separator;
    private final String rowEnd;
    private final String absent;

    Format(String rowStart, char separator, String rowEnd, String absent) {
      this.rowStart = rowStart;
      this.separator = (byte) separator;
      this.rowEnd = rowEnd;
      this.absent = absent;
    }
  }

  // One growing array would be copied again and again, and large arrays burden the collector.
  private static final int FIRST_PIECE = 1 << 14;
  private static final int FURTHER_PIECE = 1 << 17;
  private static final int PUNCTUATION = 16;
  // UTF-8 takes at most three bytes for a Java char, and an escaped one takes two.
  private static final int MOST_BYTES_A_CHAR = 3;

  private final Part part;
  private final Format format;
  private final byte[] escapes = new byte[256];
  // The pieces that are full, and the one being filled, with the number of bytes in it.
  private final List<ByteBuffer> pieces = new ArrayList<>();
  private long bytesInPieces;
  private byte[] bytes = new byte[FIRST_PIECE];
  private int size;

  protected TextBatch(Part part, Format format) {
    this.part = part;
    this.format = format;
    escapes['\\'] = '\\';
    escapes['\t'] = 't';
    escapes['\n'] = 'n';
    escapes['\r'] = 'r';
    if (format == Format.VALUES) {
      escapes['\''] = '\'';
    }
  }

  @Override
  public void add(@Nullable String[] values, int[] positions) {
    for (int i = 0; i < positions.length; i++) {
      String value = values[positions[i]];
      int needed = PUNCTUATION + (value == null ? 0 : MOST_BYTES_A_CHAR * value.length());
      if (size + needed > bytes.length) {
        startPiece(needed);
      }

      if (i > 0) {
        bytes[size++] = format.separator;
      } else {
        put(format.rowStart);
      }
      if (value == null) {
        put(format.absent);
      } else if (format == Format.VALUES) {
        bytes[size++] = '\'';
        putEscaped(value);
        bytes[size++] = '\'';
      } else {
        putEscaped(value);
      }
    }
    put(format.rowEnd);
  }

  /** How many characters of the value get a backslash in an INSERT. */
  public static long escapesIn(String value) {
    return value.chars().filter(c -> "\\\t\n\r'".indexOf(c) >= 0).count();
  }

  private void startPiece(int needed) {
    // A long value's piece has room for the worst case, which would be wasted while the batch
    // waits.
    pieces.add(
        ByteBuffer.wrap(size < bytes.length / 2 ? Arrays.copyOf(bytes, size) : bytes, 0, size));
    bytesInPieces += size;
    bytes = new byte[Math.max(needed, FURTHER_PIECE)];
    size = 0;
  }

  private void put(String ascii) {
    for (int i = 0; i < ascii.length(); i++) {
      bytes[size++] = (byte) ascii.charAt(i);
    }
  }

  /** Most values are ASCII with nothing to escape, and are copied without being encoded first. */
  private void putEscaped(String value) {
    byte[] out = bytes;
    int at = size;
    int length = value.length();
    for (int i = 0; i < length; i++) {
      char c = value.charAt(i);
      if (c < ' ' || c > '~' || c == '\\' || c == '\'') {
        putEscaped(value.getBytes(UTF_8));
        return;
      }
      out[at + i] = (byte) c;
    }
    size = at + length;
  }

  private void putEscaped(byte[] utf8) {
    byte[] out = bytes;
    int end = size;
    for (byte next : utf8) {
      byte escape = escapes[next & 0xFF];
      if (escape == 0) {
        out[end++] = next;
      } else {
        out[end++] = '\\';
        out[end++] = escape;
      }
    }
    size = end;
  }

  @Override
  public boolean isFull(int limit) {
    return bytesInPieces + size >= limit;
  }

  /** In the pattern, {0} stands for the table and {1} for its columns. */
  protected String statement(Sql sql, String pattern) {
    // Sql remembers quoted names, and jOOQ would render them again for every batch.
    return sql.text(DSL.sql(pattern, sql.table(part.name()), DSL.raw(sql.quote(part.columns()))));
  }

  /** Each has its bytes at the start of its array. */
  protected List<ByteBuffer> pieces() {
    return Stream.concat(pieces.stream(), Stream.of(ByteBuffer.wrap(bytes, 0, size))).toList();
  }

  protected InputStream stream() {
    return new SequenceInputStream(
        Collections.enumeration(
            pieces().stream()
                .map(piece -> new ByteArrayInputStream(piece.array(), 0, piece.limit()))
                .toList()));
  }
}
