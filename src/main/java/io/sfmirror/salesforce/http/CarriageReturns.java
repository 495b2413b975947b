package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Rewrites each literal CR in XML text as a reference, as a parser would read it as LF. */
final class CarriageReturns extends InputStream {
  private static final byte[] REFERENCE = "&#13;".getBytes(UTF_8);

  private final InputStream in;
  private final byte[] raw = new byte[1 << 13];
  private final ByteBuffer ready = ByteBuffer.allocate(raw.length * REFERENCE.length).limit(0);
  // References are legal only between tags inside the root element.
  private boolean inTag;
  private int depth;
  private byte previous;

  CarriageReturns(InputStream in) {
    this.in = in;
  }

  @Override
  public int read() throws IOException {
    return fill() ? ready.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, ready.remaining());
    ready.get(target, offset, count);
    return count;
  }

  private boolean fill() throws IOException {
    if (!ready.hasRemaining()) {
      int count = in.read(raw);
      ready.clear();
      for (int i = 0; i < count; i++) {
        accept(raw[i]);
      }
      ready.flip();
    }
    return ready.hasRemaining();
  }

  private void accept(byte next) {
    if (previous == '<') {
      depth += next == '/' ? -1 : next == '?' || next == '!' ? 0 : 1;
    } else if (inTag && previous == '/' && next == '>') {
      depth--;
    }
    inTag = next == '<' || (inTag && next != '>');
    previous = next;
    if (next == '\r' && !inTag && depth > 0) {
      ready.put(REFERENCE);
    } else {
      ready.put(next);
    }
  }
}
