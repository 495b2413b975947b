package io.sfmirror.objects;

/** What is done to a value before it is stored, from the weakest protection to the strongest. */
public enum Treatment {
  NONE,
  HASH,
  EXCLUDE;

  public boolean isStrongerThan(Treatment other) {
    return compareTo(other) > 0;
  }

  public Treatment orStronger(Treatment other) {
    return isStrongerThan(other) ? this : other;
  }
}
