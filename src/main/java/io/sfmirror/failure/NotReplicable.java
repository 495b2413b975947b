package io.sfmirror.failure;

/** An object that Salesforce will not hand over row by row. */
public final class NotReplicable extends Failure {
  private final String reason;

  public NotReplicable(String object, String reason) {
    this(object, reason, "Take it off the object list.");
  }

  public NotReplicable(String object, String reason, String remedy) {
    super(Code.NOT_REPLICABLE, object + " cannot be replicated: " + reason + ".", remedy);
    this.reason = reason;
  }

  public String reason() {
    return reason;
  }
}
