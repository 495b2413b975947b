package io.sfmirror.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;

/** A hash that stays the same across machines and releases, as stored names depend on it. */
public final class Hashes {
  private Hashes() {}

  public static long of(String text) {
    return ByteBuffer.wrap(digest("SHA-256").digest(text.getBytes(UTF_8))).getLong();
  }

  /** For the algorithms that every Java has. */
  public static MessageDigest digest(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Sixteen hex digits. */
  public static String hex(String text) {
    return HexFormat.of().toHexDigits(of(text));
  }

  /** Eight hex digits that make a name unique. */
  public static String random() {
    return hex(UUID.randomUUID().toString()).substring(0, 8);
  }
}
