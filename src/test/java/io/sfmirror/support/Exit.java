package io.sfmirror.support;

/**
 * The exit codes of docs/commands.md. They are written out here, and not taken from the product, so
 * that a changed number fails the tests.
 */
public final class Exit {
  public static final int OK = 0;
  public static final int USAGE = 2;
  public static final int SALESFORCE = 3;
  public static final int DATABASE = 4;
  public static final int PARTIAL = 5;
  public static final int DIFFERENT = 6;
  public static final int POSTPONED = 7;

  private Exit() {}
}
