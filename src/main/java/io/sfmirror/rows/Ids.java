package io.sfmirror.rows;

import io.sfmirror.failure.NotReplicable;
import org.jspecify.annotations.Nullable;

/** Facts about Salesforce Ids. */
public final class Ids {
  public static final int LENGTH = 18;
  private static final int SHORT_LENGTH = 15;
  private static final String EMPTY = "000000000000000";

  private Ids() {}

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
