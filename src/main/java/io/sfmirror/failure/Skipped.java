package io.sfmirror.failure;

/** An object that the config leaves alone, although it could be replicated. That is no error. */
public final class Skipped extends Failure {
  public Skipped(String reason) {
    super(Code.NOT_REPLICABLE, reason, "");
  }
}
