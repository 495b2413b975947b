package io.sfmirror.salesforce.extract;

import java.math.BigDecimal;
import java.math.BigInteger;

/** An Id's first 15 characters as a number in base 62, which sorts as Salesforce sorts the Ids. */
final class IdNumbers {
  private static final String DIGITS =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  private static final BigInteger BASE = BigInteger.valueOf(DIGITS.length());
  private static final int ID_DIGITS = 15;

  private IdNumbers() {}

  /** How far the second Id lies above the first. */
  static BigInteger distance(String first, String last) {
    return number(last).subtract(number(first));
  }

  /** The Id that lies this share of the way from the first to the last. No row need have it. */
  static String between(String first, String last, double share) {
    BigDecimal way = new BigDecimal(distance(first, last)).multiply(BigDecimal.valueOf(share));
    return id(number(first).add(way.toBigInteger()));
  }

  /** The Id just below this one. */
  static String before(String id) {
    return id(number(id).subtract(BigInteger.ONE));
  }

  private static BigInteger number(String id) {
    BigInteger number = BigInteger.ZERO;
    for (int i = 0; i < ID_DIGITS; i++) {
      number = number.multiply(BASE).add(BigInteger.valueOf(DIGITS.indexOf(id.charAt(i))));
    }
    return number;
  }

  private static String id(BigInteger number) {
    char[] id = new char[ID_DIGITS];
    BigInteger rest = number;
    for (int i = ID_DIGITS - 1; i >= 0; i--) {
      id[i] = DIGITS.charAt(rest.mod(BASE).intValue());
      rest = rest.divide(BASE);
    }
    return new String(id);
  }
}
