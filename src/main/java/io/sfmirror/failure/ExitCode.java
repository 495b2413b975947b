package io.sfmirror.failure;

/** How a command ended. The numbers are part of the public interface. */
public enum ExitCode {
  OK(0),
  BUG(1),
  USAGE(2),
  SALESFORCE(3),
  DATABASE(4),
  PARTIAL(5),
  DIFFERENT(6),
  POSTPONED(7);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }

  /** Where several failures apply, the lowest number wins. */
  public ExitCode and(ExitCode other) {
    return this == OK || (other != OK && other.number < number) ? other : this;
  }
}
