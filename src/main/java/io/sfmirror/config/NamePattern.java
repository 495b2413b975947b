package io.sfmirror.config;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An object name, or a pattern with {@code *} and {@code ?}. Letter case is ignored. */
public final class NamePattern {
  private static final Pattern FORM = Pattern.compile("[A-Za-z0-9_*?]+");

  private final String text;
  private final Pattern pattern;

  public NamePattern(String text) {
    if (!FORM.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not an API name or pattern; write names such as Account or Invoice__c,"
              + " separated by commas or line breaks");
    }
    this.text = text;
    this.pattern =
        Pattern.compile(text.replaceAll("\\*+", ".*").replace('?', '.'), Pattern.CASE_INSENSITIVE);
  }

  public boolean isWildcard() {
    return text.contains("*") || text.contains("?");
  }

  public boolean matches(String name) {
    return pattern.matcher(name).matches();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NamePattern that && text.equalsIgnoreCase(that.text);
  }

  @Override
  public int hashCode() {
    return text.toLowerCase(Locale.ROOT).hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
