package io.sfmirror.simulator;

import java.io.InputStream;
import java.util.Random;

/** Repeats one block, whose length is a prime, so that no buffer lines up with it. */
public final class RandomBytes extends InputStream {
  private static final int BLOCK = 65_521;

  private final long size;
  private final byte[] block;
  private long position;

  /** A file with bytes of every value, which depend on the seed alone. */
  public static FileBody file(long size, long seed) {
    return new FileBody(size, () -> new RandomBytes(size, seed));
  }

  private RandomBytes(long size, long seed) {
    this.size = size;
    this.block = new byte[(int) Math.min(size, BLOCK)];
    new Random(seed).nextBytes(block);
  }

  @Override
  public int read() {
    return position == size ? -1 : Byte.toUnsignedInt(block[(int) (position++ % BLOCK)]);
  }

  @Override
  public int read(byte[] into, int offset, int most) {
    if (position == size) {
      return -1;
    }
    int from = (int) (position % BLOCK);
    int length = (int) Math.min(Math.min(most, BLOCK - from), size - position);
    System.arraycopy(block, from, into, offset, length);
    position += length;
    return length;
  }
}
