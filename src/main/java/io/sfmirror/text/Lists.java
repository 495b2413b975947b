package io.sfmirror.text;

import java.util.List;

/** Lists of names in messages. */
public final class Lists {
  private Lists() {}

  /** "a, b, c", or "a, b and 7 more". */
  public static String abridged(List<String> names, int most) {
    return names.size() <= most
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, most)) + " and " + (names.size() - most) + " more";
  }
}
