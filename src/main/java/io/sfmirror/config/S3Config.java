package io.sfmirror.config;

import io.sfmirror.secret.Secret;
import io.sfmirror.secret.Secrets;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the places that are given as s3:// URLs. Whatever is null is looked up as AWS's own
 * tools do.
 *
 * @param endpoint for a server other than Amazon's
 * @param roleArn a role that is assumed with the credentials
 */
public record S3Config(
    @Nullable URI endpoint,
    @Nullable String region,
    @Nullable String accessKeyId,
    @Nullable Secret secretAccessKey,
    @Nullable String roleArn,
    @Nullable String externalId) {
  static final Keys KEYS = new Keys();
  private static final Key<URI> ENDPOINT = KEYS.parsed("endpoint", S3Config::parseEndpoint);
  private static final Key<String> REGION = KEYS.parsed("region", S3Config::parseRegion);
  private static final Key<String> ACCESS_KEY_ID = KEYS.text("accessKeyId");
  private static final Key<String> SECRET_ACCESS_KEY = KEYS.text("secretAccessKey");
  private static final Key<String> ROLE_ARN = KEYS.parsed("roleArn", S3Config::parseRole);
  private static final Key<String> EXTERNAL_ID = KEYS.text("externalId");

  static S3Config read(Section section, Secrets secrets) {
    if (section.has(ACCESS_KEY_ID) != section.has(SECRET_ACCESS_KEY)) {
      section.missing(
          "s3.accessKeyId and s3.secretAccessKey go together. Give both, or neither to use the"
              + " credentials of the environment.");
    }
    if (section.has(EXTERNAL_ID) && !section.has(ROLE_ARN)) {
      section.missing("s3.externalId is for assuming a role. Add s3.roleArn, or remove it.");
    }
    String secret = section.find(SECRET_ACCESS_KEY);
    return new S3Config(
        section.find(ENDPOINT),
        section.find(REGION),
        section.find(ACCESS_KEY_ID),
        secret == null ? null : secrets.add(secret),
        section.find(ROLE_ARN),
        section.find(EXTERNAL_ID));
  }

  private static URI parseEndpoint(String text) {
    if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:\\d{1,5})?/?")) {
      throw new IllegalArgumentException(
          "write the server's URL, as in https://s3.example.com:9000");
    }
    return URI.create(text);
  }

  private static String parseRole(String text) {
    if (!text.matches("arn:\\S+")) {
      throw new IllegalArgumentException(
          "write the role's ARN, as in arn:aws:iam::123456789012:role/sfmirror");
    }
    return text;
  }

  private static String parseRegion(String text) {
    if (!text.matches("[A-Za-z0-9-]+")) {
      throw new IllegalArgumentException("write the region's code, as in eu-west-1");
    }
    return text;
  }
}
