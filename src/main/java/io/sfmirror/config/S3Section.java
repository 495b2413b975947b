package io.sfmirror.config;

import io.sfmirror.secret.Secrets;
import java.net.URI;
import java.util.List;

/** Reads the {@code s3} section. */
final class S3Section {
  static final List<String> KEYS = List.of("endpoint", "region", "accessKeyId", "secretAccessKey");

  private S3Section() {}

  static S3Config read(Section section, Secrets secrets) {
    if (section.has("accessKeyId") != section.has("secretAccessKey")) {
      section.missing(
          "s3.accessKeyId and s3.secretAccessKey go together. Give both, or neither to use the"
              + " credentials of the environment.");
    }
    String secret = section.text("secretAccessKey");
    return new S3Config(
        section.parsed("endpoint", S3Section::endpoint),
        section.parsed("region", S3Section::region),
        section.text("accessKeyId"),
        secret == null ? null : secrets.add(secret));
  }

  private static URI endpoint(String text) {
    if (!text.matches("https?://([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:\\d{1,5})?/?")) {
      throw new IllegalArgumentException(
          "write the server's URL, as in https://s3.example.com:9000");
    }
    return URI.create(text);
  }

  private static String region(String text) {
    if (!text.matches("[A-Za-z0-9-]+")) {
      throw new IllegalArgumentException("write the region's code, as in eu-west-1");
    }
    return text;
  }
}
