package io.sfmirror.database.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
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

  /** Some of a batch's bytes. No value is split between two pieces. */
  public static final class Piece {
    public final byte[] bytes;
    public final int size;

    private Piece(byte[] bytes, int size) {
      this.bytes = bytes;
      this.size = size;
    }
  }

  // One growing array would be copied again and again, and large arrays burden the collector.
  private static final int FIRST_PIECE = 1 << 14;
  private static final int FURTHER_PIECE = 1 << 17;
  private static final int PUNCTUATION = 16;

  private final Part part;
  private final Format format;
  private final byte[] escapes = new byte[256];
  // The pieces that are full, and the one being filled, with the number of bytes in it.
  private final List<Piece> pieces = new ArrayList<>();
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
      addText(i, values[positions[i]]);
    }
    put(format.rowEnd);
  }

  @Override
  public void add(EncodedRow row, int[] positions) {
    for (int i = 0; i < positions.length; i++) {
      int at = positions[i];
      int length = row.lengths[at];
      if (length == 0) {
        addText(i, row.values[at]);
      } else {
        beginValue(i, length);
        putQuote();
        System.arraycopy(row.bytes, row.starts[at], bytes, size, length);
        size += length;
        putQuote();
      }
    }
    put(format.rowEnd);
  }

  private void addText(int column, @Nullable String value) {
    if (value == null) {
      beginValue(column, 0);
      put(format.absent);
    } else {
      byte[] utf8 = value.getBytes(UTF_8);
      beginValue(column, 2 * utf8.length);
      putQuote();
      putEscaped(utf8);
      putQuote();
    }
  }

  /** Makes room for a value of up to this many bytes, and puts what comes before it. */
  private void beginValue(int column, int mostBytes) {
    if (size + PUNCTUATION + mostBytes > bytes.length) {
      startPiece(PUNCTUATION + mostBytes);
    }
    if (column > 0) {
      bytes[size++] = format.separator;
    } else {
      put(format.rowStart);
    }
  }

  private void putQuote() {
    if (format == Format.VALUES) {
      bytes[size++] = '\'';
    }
  }

  /** How many characters of the value get a backslash in an INSERT. */
  public static long escapesIn(String value) {
    return value.chars().filter(c -> "\\\t\n\r'".indexOf(c) >= 0).count();
  }

  private void startPiece(int needed) {
    // A long value's piece has room for the worst case, which would be wasted while the batch
    // waits.
    pieces.add(new Piece(size < bytes.length / 2 ? Arrays.copyOf(bytes, size) : bytes, size));
    bytesInPieces += size;
    bytes = new byte[Math.max(needed, FURTHER_PIECE)];
    size = 0;
  }

  private void put(String ascii) {
    for (int i = 0; i < ascii.length(); i++) {
      bytes[size++] = (byte) ascii.charAt(i);
    }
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

  protected List<Piece> pieces() {
    return Stream.concat(pieces.stream(), Stream.of(new Piece(bytes, size))).toList();
  }

  protected InputStream stream() {
    return new SequenceInputStream(
        Collections.enumeration(
            pieces().stream()
                .map(piece -> new ByteArrayInputStream(piece.bytes, 0, piece.size))
                .toList()));
  }
}
