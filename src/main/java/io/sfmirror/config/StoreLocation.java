package io.sfmirror.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where files are kept.
 *
 * @param text an absolute directory, or an s3:// URL without a slash at its end
 */
public record StoreLocation(String text, S3Config s3) {
  private static final Pattern S3_URL = Pattern.compile("s3://([\\w.-]{3,})((?:/[^/]+)*)");

  /** Reads the {@link #text} of a location. Null if the key is absent or has a problem. */
  public static @Nullable String read(Section section, Key<String> key) {
    String text = section.text(key);
    if (text == null) {
      return null;
    }
    if (text.startsWith("~")) {
      section.problem(
          key, key + " cannot start with ~, which only a shell expands. Write ${HOME} instead.");
      return null;
    }
    Object place =
        text.matches("(?is)s3:.*|\\w{2,}://.*")
            ? section.parsed(key, StoreLocation::s3Url)
            : section.path(key);
    return place == null ? null : place.toString();
  }

  private static String s3Url(String text) {
    String url = text.replaceFirst("^S3", "s3").replaceFirst("/+$", "");
    if (!S3_URL.matcher(url).matches() || url.matches(".*/\\.\\.?(/.*)?")) {
      throw new IllegalArgumentException("write a directory, or s3://bucket/folder");
    }
    return url;
  }

  public boolean isS3() {
    return S3_URL.matcher(text).matches();
  }

  @Override
  public String toString() {
    return text;
  }
}
