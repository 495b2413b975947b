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
import java.util.function.Supplier;

/**
 * The contents of a base64 field. They are made as they are sent, so a large file takes no memory.
 *
 * @param stream opens them from the start
 */
public record FileBody(long size, Supplier<InputStream> stream) {
  public static FileBody of(String text) {
    return of(text.getBytes(UTF_8));
  }

  static FileBody of(byte[] bytes) {
    return new FileBody(bytes.length, () -> new ByteArrayInputStream(bytes));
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
}
