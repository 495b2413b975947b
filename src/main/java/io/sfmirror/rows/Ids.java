package io.sfmirror.rows;

import io.sfmirror.failure.NotReplicable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Facts about Salesforce Ids. */
public final class Ids {
  public static final int LENGTH = 18;
  private static final int SHORT_LENGTH = 15;
  private static final String EMPTY = "000000000000000";

  private static final String CASE_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345";
  private static final int CHARACTERS_PER_CASE_DIGIT = 5;

  private Ids() {}

  /**
   * The 18-character form of an Id that a user typed. One that a spreadsheet has put all in lower
   * or upper case gets its case back. Throws IllegalArgumentException for anything else, as a near
   * miss could be another record.
   */
  public static String parse(String typed) {
    if (!usable(typed) || (typed.length() != SHORT_LENGTH && typed.length() != LENGTH)) {
      throw new IllegalArgumentException(
          "'" + typed + "' is not an Id, which has 15 or 18 letters and digits");
    }
    boolean lostItsCase =
        typed.length() == LENGTH
            && (typed.equals(typed.toLowerCase(Locale.ROOT))
                || typed.equals(typed.toUpperCase(Locale.ROOT)));
    String id = longForm(lostItsCase ? withCaseRestored(typed) : shortForm(typed));
    if (!id.regionMatches(true, 0, typed, 0, typed.length())) {
      throw new IllegalArgumentException(
          "'" + typed + "' is not an Id, as its last three characters do not fit the others");
    }
    return id;
  }

  /** Each of the three added characters has a bit for five of the others, set for upper case. */
  private static String longForm(String shortId) {
    StringBuilder id = new StringBuilder(shortId);
    for (int start = 0; start < SHORT_LENGTH; start += CHARACTERS_PER_CASE_DIGIT) {
      int bits = 0;
      for (int i = 0; i < CHARACTERS_PER_CASE_DIGIT; i++) {
        bits |= Character.isUpperCase(shortId.charAt(start + i)) ? 1 << i : 0;
      }
      id.append(CASE_DIGITS.charAt(bits));
    }
    return id.toString();
  }

  private static String withCaseRestored(String longId) {
    String upper = longId.toUpperCase(Locale.ROOT);
    StringBuilder id = new StringBuilder();
    for (int i = 0; i < SHORT_LENGTH; i++) {
      int bits = CASE_DIGITS.indexOf(upper.charAt(SHORT_LENGTH + i / CHARACTERS_PER_CASE_DIGIT));
      boolean isUpper = (bits & (1 << (i % CHARACTERS_PER_CASE_DIGIT))) != 0;
      id.append(isUpper ? upper.charAt(i) : Character.toLowerCase(upper.charAt(i)));
    }
    return id.toString();
  }

  /** False for the empty Id, which some virtual objects return on every row. */
  public static boolean usable(String id) {
    if (id.length() < SHORT_LENGTH || id.length() > LENGTH || id.startsWith(EMPTY)) {
      return false;
    }
    for (int i = 0; i < id.length(); i++) {
      char c = id.charAt(i);
      if ((c < '0' || c > '9') && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z')) {
        return false;
      }
    }
    return true;
  }

  /** The Id as it is, if it can key a row. */
  public static String require(String object, @Nullable String id) {
    if (id == null || !usable(id)) {
      throw new NotReplicable(object, "its rows have no usable Id");
    }
    return id;
  }

  /** Without the last three characters, which only repeat the letter case of the others. */
  public static String shortForm(String id) {
    return id.substring(0, SHORT_LENGTH);
  }

  /** Compares the 15-character form that Setup shows with the 18-character one of the API. */
  public static boolean same(String one, String other) {
    return one.regionMatches(0, other, 0, SHORT_LENGTH);
  }
}
