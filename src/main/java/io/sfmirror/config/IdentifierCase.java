package io.sfmirror.config;

import java.util.Locale;

/** The letter case of table and column names. */
public enum IdentifierCase {
  LOWER,
  UPPER,
  PRESERVE;

  public String apply(String name) {
    return switch (this) {
      case LOWER -> name.toLowerCase(Locale.ROOT);
      case UPPER -> name.toUpperCase(Locale.ROOT);
      case PRESERVE -> name;
    };
  }
}
