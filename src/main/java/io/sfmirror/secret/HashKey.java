package io.sfmirror.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key with which personal data is hashed. */
public record HashKey(Secret secret) {
  /** The number of characters in a hash. */
  public static final int HASH_LENGTH = 64;

  private static final int SHORTEST_SAFE_KEY = 16;
  private static final String ALGORITHM = "HmacSHA256";
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{" + HASH_LENGTH + "}");

  /** Gives the HMAC-SHA-256 of a text's UTF-8 bytes, in lower-case hex. It is for one thread. */
  public UnaryOperator<String> newHasher() {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(secret.reveal().getBytes(UTF_8), ALGORITHM));
      return text -> HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Tells keys apart without giving them away. Checkpoints store it, so it must not change. */
  public String fingerprint() {
    return newHasher().apply("sfmirror key fingerprint").substring(0, 16);
  }

  public boolean isShort() {
    return secret.reveal().length() < SHORTEST_SAFE_KEY;
  }

  public static boolean looksLikeHash(String text) {
    return HASH.matcher(text).matches();
  }
}
