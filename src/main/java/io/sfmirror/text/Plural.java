package io.sfmirror.text;

import java.util.Locale;

/** Numbers with their nouns, so that no message says "1 rows". */
public final class Plural {
  private Plural() {}

  /** For nouns that just add an s: "1 row", "1,200 rows". */
  public static String of(long count, String noun) {
    return of(count, noun, noun + "s");
  }

  /** For words that change in other ways: "1 row was", "2 rows were". */
  public static String of(long count, String one, String many) {
    return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? one : many);
  }
}
