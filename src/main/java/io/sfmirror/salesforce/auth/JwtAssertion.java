package io.sfmirror.salesforce.auth;

import static java.util.Objects.requireNonNullElse;

import io.fusionauth.jwt.domain.JWT;
import io.fusionauth.jwt.rsa.RSASigner;
import io.sfmirror.config.Login;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Failure;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Signs the assertion of the JWT bearer flow. */
final class JwtAssertion {
  // A file may also hold the certificate, which the library would read in place of the key.
  private static final Pattern PRIVATE_KEY =
      Pattern.compile("-----BEGIN ((?:RSA )?PRIVATE KEY)-----[^-]+-----END \\1-----");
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
    JWT claims =
        new JWT()
            .setIssuer(login.clientId())
            .setSubject(login.username())
            .setAudience(audience)
            .setExpiration(ZonedDateTime.now(ZoneOffset.UTC).plus(LIFE));
    Matcher key = PRIVATE_KEY.matcher(TextFiles.read(login.privateKeyFile(), "private key file"));
    if (!key.find()) {
      throw unusable(login.privateKeyFile());
    }
    try {
      return JWT.getEncoder().encode(claims, RSASigner.newSHA256Signer(key.group()));
    } catch (RuntimeException e) {
      // A damaged, short or non-RSA key each has an exception of its own, with no common parent.
      throw unusable(login.privateKeyFile());
    }
  }

  private static Failure unusable(Path file) {
    return Failure.usage(
        file + " is not an unencrypted RSA private key of 2,048 bits or more in PEM form.",
        "To remove a passphrase: openssl pkcs8 -topk8 -nocrypt -in old.pem -out new.pem");
  }
}
