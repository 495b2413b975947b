package io.sfmirror.checkpoint;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A position in an object's changes: a time in whole seconds, or the value of a counter.
 *
 * @param value epoch seconds for a time
 */
public record Watermark(boolean isTime, BigDecimal value) implements Comparable<Watermark> {

  public Watermark {
    value = value.stripTrailingZeros();
  }

  /** Salesforce ignores fractions of a second in comparisons, so they are dropped here too. */
  public static Watermark of(Instant time) {
    return new Watermark(true, BigDecimal.valueOf(time.getEpochSecond()));
  }

  public static Watermark of(BigDecimal counter) {
    return new Watermark(false, counter);
  }

  public static Watermark parse(String text) {
    return text.endsWith("Z") ? of(Instant.parse(text)) : of(new BigDecimal(text));
  }

  public Instant time() {
    return Instant.ofEpochSecond(value.longValue());
  }

  /** A counter has no notion of time, and stays as it is. */
  public Watermark minus(Duration lookback) {
    return isTime ? of(time().minus(lookback)) : this;
  }

  public Watermark earlierOf(@Nullable Watermark other) {
    return other != null && other.compareTo(this) < 0 ? other : this;
  }

  public Watermark laterOf(@Nullable Watermark other) {
    return other != null && other.compareTo(this) > 0 ? other : this;
  }

  @Override
  public int compareTo(Watermark other) {
    return value.compareTo(other.value);
  }

  /** Also a valid SOQL literal. */
  @Override
  public String toString() {
    return isTime ? time().toString() : value.toPlainString();
  }
}
