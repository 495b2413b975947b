package io.sfmirror.model;

/** An object that Salesforce will not hand over row by row. */
public final class NotReplicableException extends MirrorException {
  private final String reason;

  public NotReplicableException(String object, String reason) {
    super(
        ExitCode.USAGE,
        object + " cannot be replicated: " + reason + ". Take it off the object list.");
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }

  @Override
  public ExitCode codeForObject() {
    return ExitCode.PARTIAL;
  }
}
