package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Random;
import java.util.function.Supplier;

/**
 * The contents of a base64 field. They are made as they are sent, so a large file takes no memory.
 *
 * @param stream opens them from the start
 */
public record FileBody(long size, Supplier<InputStream> stream) {
  public static FileBody of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new FileBody(bytes.length, () -> new ByteArrayInputStream(bytes));
  }

  /** Bytes of every value, which depend on the seed alone. */
  public static FileBody random(long size, long seed) {
    return new FileBody(size, () -> new RandomBytes(size, seed));
  }

  /** In hex, by an algorithm such as MD5. */
  public String digest(String algorithm) {
    try (DigestInputStream in =
        new DigestInputStream(stream.get(), MessageDigest.getInstance(algorithm))) {
      in.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(in.getMessageDigest().digest());
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Repeats one block, whose length is a prime, so that no buffer lines up with it. */
  private static final class RandomBytes extends InputStream {
    private static final int BLOCK = 65_521;

    private final long size;
    private final byte[] block;
    private long position;

    RandomBytes(long size, long seed) {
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
}
