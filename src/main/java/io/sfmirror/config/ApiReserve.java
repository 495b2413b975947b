package io.sfmirror.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The part of the org's daily API calls, or of its deliveries of events, that is left for other
 * integrations.
 */
public record ApiReserve(double amount, boolean percent) {
  public static final ApiReserve DEFAULT = new ApiReserve(20, true);

  private static final Pattern FORM = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?)\\s*(%?)");

  public static ApiReserve parse(String text) {
    Matcher match = FORM.matcher(text);
    if (match.matches()) {
      double amount = Double.parseDouble(match.group(1));
      boolean percent = !match.group(2).isEmpty();
      if (percent ? amount < 100 : amount == Math.rint(amount)) {
        return new ApiReserve(amount, percent);
      }
    }
    throw new IllegalArgumentException("write a share below 100% such as 20%, or a whole number");
  }

  public long calls(long dailyLimit) {
    return (long) Math.ceil(percent ? dailyLimit * amount / 100 : amount);
  }
}
