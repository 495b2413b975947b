package io.sfmirror.database.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import java.util.Arrays;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A batch encoded as the bytes that go to the server. */
public abstract class TextBatch implements RowBatch {
  /** Both formats escape with a backslash. */
  protected enum Format {
    /** For COPY and LOAD DATA. */
    TABS("", "", "\t", "\n", "\\N"),
    /** For MySQL's INSERT; every row ends with a comma. */
    VALUES("(", "'", ",", "),", "NULL");

    private final String rowStart;
    private final String quote;
    private final String separator;
    private final String rowEnd;
    private final String absent;

    Format(String rowStart, String quote, String separator, String rowEnd, String absent) {
      this.rowStart = rowStart;
      this.quote = quote;
      this.separator = separator;
      this.rowEnd = rowEnd;
      this.absent = absent;
    }
  }

  private static final int PUNCTUATION = 16;

  private final Part part;
  private final Format format;
  private final byte[] escapes = new byte[256];
  private byte[] bytes = new byte[1 << 14];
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
      byte[] utf8 = value == null ? null : value.getBytes(UTF_8);
      int needed = size + PUNCTUATION + (utf8 == null ? 0 : 2 * utf8.length);
      if (needed > bytes.length) {
        bytes = Arrays.copyOf(bytes, Math.max(needed, bytes.length * 2));
      }
      put(i == 0 ? format.rowStart : format.separator);
      if (utf8 == null) {
        put(format.absent);
      } else {
        put(format.quote);
        putEscaped(utf8);
        put(format.quote);
      }
    }
    put(format.rowEnd);
  }

  /** How many characters of the value get a backslash in an INSERT. */
  public static long escapesIn(String value) {
    return value.chars().filter(c -> "\\\t\n\r'".indexOf(c) >= 0).count();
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

  /** Stops short of the limit, so that the last row rarely doubles the buffer. */
  @Override
  public boolean isFull(int limit) {
    return size >= limit - limit / 8;
  }

  /** In the pattern, {0} stands for the table and {1} for its columns. */
  protected String statement(Sql sql, String pattern) {
    return sql.text(DSL.sql(pattern, sql.table(part.name()), DSL.list(part.jooqColumns())));
  }

  protected byte[] bytes() {
    return bytes;
  }

  protected int size() {
    return size;
  }
}
