package io.sfmirror.config;

import java.util.Locale;
import java.util.regex.Pattern;

/** The letter case of table and column names. */
public enum IdentifierCase {
  LOWER,
  UPPER,
  PRESERVE,
  /** Lower case, with an underscore between words: Product2Id becomes product_2_id. */
  SNAKE;

  private static final Pattern WORD_BOUNDARY =
      Pattern.compile(
          """
            (?<=[a-z])(?=[A-Z])          # stage|Name
          | (?<=[A-Z])(?=[A-Z][a-z])     # SLA|Date
          | (?<=[A-Za-z])(?=[0-9])       # Product|2
          | (?<=[0-9])(?=[A-Za-z])       # 2|Id
          | __+                          # Deal__c
          """,
          Pattern.COMMENTS);

  /** For a name from Salesforce. Only snake case does more to it than {@link #apply}. */
  public String respell(String name) {
    return apply(this == SNAKE ? WORD_BOUNDARY.matcher(name).replaceAll("_") : name);
  }

  /** Changes the letters' case, and nothing else. */
  public String apply(String name) {
    return switch (this) {
      case LOWER, SNAKE -> name.toLowerCase(Locale.ROOT);
      case UPPER -> name.toUpperCase(Locale.ROOT);
      case PRESERVE -> name;
    };
  }
}
