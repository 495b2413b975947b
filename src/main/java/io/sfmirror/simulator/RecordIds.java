package io.sfmirror.simulator;

/** Makes and checks 18-character Ids. */
public final class RecordIds {
  private static final String DIGITS =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  private static final String SUFFIX = "ABCDEFGHIJKLMNOPQRSTUVWXYZ012345";
  private static final int BLOCK = 4;

  private RecordIds() {}

  /**
   * The Id of the n-th row. Ids come from two blocks in turn, so a higher one is not a newer row.
   */
  public static String make(String keyPrefix, long n) {
    long turn = n / BLOCK;
    return numbered(
        keyPrefix + "000", turn % 2 == 0 ? "Rz" : "Ra", turn / 2 * BLOCK + n % BLOCK + 10);
  }

  /** An Id that sorts by its number. */
  public static String numbered(String keyPrefix, String block, long number) {
    char[] id = (keyPrefix.substring(0, 3) + block + "0".repeat(10)).toCharArray();
    long rest = number;
    for (int i = id.length - 1; rest > 0; i--) {
      id[i] = DIGITS.charAt((int) (rest % DIGITS.length()));
      rest /= DIGITS.length();
    }
    return withSuffix(new String(id));
  }

  static String normalize(String literal) {
    if (!literal.matches("\\p{Alnum}{15}(\\p{Alnum}{3})?")
        || !withSuffix(literal.substring(0, 15)).startsWith(literal)) {
      throw new Refusal("INVALID_QUERY_FILTER_OPERATOR", "invalid ID field: " + literal);
    }
    return withSuffix(literal.substring(0, 15));
  }

  private static String withSuffix(String id) {
    StringBuilder full = new StringBuilder(id);
    for (int group = 0; group < 3; group++) {
      int bits = 0;
      for (int i = 0; i < 5; i++) {
        bits |= Character.isUpperCase(id.charAt(group * 5 + i)) ? 1 << i : 0;
      }
      full.append(SUFFIX.charAt(bits));
    }
    return full.toString();
  }
}
