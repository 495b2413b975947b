package io.sfmirror.failure;

/** An object that Salesforce will not hand over row by row. */
public final class NotReplicable extends Failure {
  private final String reason;

  public NotReplicable(String object, String reason) {
    super(
        Code.NOT_REPLICABLE,
        object + " cannot be replicated: " + reason + ".",
        "Take it off the object list.");
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
