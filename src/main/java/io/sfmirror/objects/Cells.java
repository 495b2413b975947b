package io.sfmirror.objects;

import io.sfmirror.config.NamePattern;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A field's values in all rows, or only in some. Its text, such as {@code Email} or {@code
 * OldValue[Field=Email]}, is stored in checkpoints.
 *
 * @param condition null for all rows
 */
public record Cells(String field, @Nullable Condition condition) {
  private static final Pattern WITH_CONDITION = Pattern.compile("(\\w+)\\[(\\w+)=([\\w*?]+)]");

  /** The rows in which another field has a value that matches. */
  public record Condition(String field, NamePattern value) {}

  public static Cells all(String field) {
    return new Cells(field, null);
  }

  public static Cells where(String field, String conditionField, String value) {
    return new Cells(field, new Condition(conditionField, new NamePattern(value)));
  }

  public static Cells parse(String text) {
    Matcher parts = WITH_CONDITION.matcher(text);
    return parts.matches() ? where(parts.group(1), parts.group(2), parts.group(3)) : all(text);
  }

  public boolean isWholeColumn() {
    return condition == null;
  }

  /** With another name in place of the field's, such as that of its column. */
  public String named(String name) {
    return condition == null ? name : "%s[%s=%s]".formatted(name, condition.field, condition.value);
  }

  @Override
  public String toString() {
    return named(field);
  }
}
