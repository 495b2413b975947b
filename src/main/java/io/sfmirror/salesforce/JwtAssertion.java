package io.sfmirror.salesforce;

import static java.util.Objects.requireNonNullElse;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import io.sfmirror.config.Login;
import io.sfmirror.config.TextFiles;
import io.sfmirror.model.MirrorException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Signs the assertion of the JWT bearer flow. */
final class JwtAssertion {
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN (RSA )?PRIVATE KEY-----([\\w+/=\\s]+)-----END");
  // The version and the rsaEncryption identifier that PKCS#8 puts before a PKCS#1 key.
  private static final byte[] RSA_HEADER =
      HexFormat.of().parseHex("020100300d06092a864886f70d0101010500");
  private static final Duration LIFE = Duration.ofMinutes(3);

  private JwtAssertion() {}

  static String sign(Login.JwtBearer login, URI url) {
    boolean sandbox =
        url.getHost().equals("test.salesforce.com")
            || url.getHost().matches(".*\\.(sandbox|scratch)\\.my\\.salesforce\\.com");
    String audience =
        requireNonNullElse(
            login.audience(),
            sandbox ? "https://test.salesforce.com" : "https://login.salesforce.com");
    Map<String, Object> claims =
        Map.of(
            "iss",
            login.clientId(),
            "sub",
            login.username(),
            "aud",
            audience,
            "exp",
            Instant.now().plus(LIFE).getEpochSecond());
    JWSObject token = new JWSObject(new JWSHeader(JWSAlgorithm.RS256), new Payload(claims));
    try {
      token.sign(new RSASSASigner(key(login.privateKeyFile())));
    } catch (GeneralSecurityException | JOSEException | IllegalArgumentException e) {
      throw unusable(login.privateKeyFile());
    }
    return token.serialize();
  }

  private static PrivateKey key(Path file) throws GeneralSecurityException {
    Matcher pem = PEM.matcher(TextFiles.read(file, "private key file"));
    if (!pem.find()) {
      throw unusable(file);
    }
    byte[] der = Base64.getMimeDecoder().decode(pem.group(2));
    return KeyFactory.getInstance("RSA")
        .generatePrivate(new PKCS8EncodedKeySpec(pem.group(1) == null ? der : toPkcs8(der)));
  }

  /** The JDK reads PKCS#8 only. RSA keys are always long enough for two-byte DER lengths. */
  private static byte[] toPkcs8(byte[] pkcs1) {
    int content = RSA_HEADER.length + 4 + pkcs1.length;
    return ByteBuffer.allocate(4 + content)
        .putShort((short) 0x3082)
        .putShort((short) content)
        .put(RSA_HEADER)
        .putShort((short) 0x0482)
        .putShort((short) pkcs1.length)
        .put(pkcs1)
        .array();
  }

  private static MirrorException unusable(Path file) {
    return MirrorException.usage(
        file
            + " is not an unencrypted RSA private key of 2,048 bits or more in PEM form. To remove"
            + " a passphrase: openssl pkcs8 -topk8 -nocrypt -in old.pem -out new.pem");
  }
}
