package io.sfmirror.secret;

/** A credential that stays out of {@code toString}. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return Secrets.MASK;
  }
}
