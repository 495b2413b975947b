package io.sfmirror.events.pubsub;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import java.time.Duration;

/** Why a stream of change events has ended, or cannot be opened. */
public final class StreamFailure extends Failure {
  /** The causes that need different handling. */
  public enum Kind {
    /** A reset, silence or an outage. */
    CONNECTION,
    SESSION,
    /** The position to go on from is too old, or is not one. */
    REPLAY_ID,
    /** Change Data Capture is off for the object, or the object has none. */
    CAPTURE_OFF,
    /** The org's daily deliveries are spent, or down to the reserve. */
    DELIVERIES,
    /** The org has as many subscribers as it allows. */
    TOO_MANY_CLIENTS,
    ORG_MIGRATED,
    /** Any other refusal. */
    REFUSED
  }

  public static final String TURN_CAPTURE_ON =
      "In Setup, open Change Data Capture and select the object, which takes effect within 10"
          + " minutes. For one that is not offered there, set 'events: false'.";

  static final String GRANT_ACCESS =
      "The user needs View All Records on the object, or View All Data.";

  private final Kind kind;

  StreamFailure(Kind kind, String problem, String remedy) {
    super(Code.SALESFORCE_REQUEST, problem, remedy);
    this.kind = kind;
  }

  /**
   * For an error that Salesforce or gRPC reports.
   *
   * @param status the name of gRPC's status code
   * @param errorCode Salesforce's, or empty if it sent none, as after a reset
   */
  static StreamFailure of(String status, String errorCode, String detail) {
    String problem =
        (errorCode.isEmpty()
                ? "The connection to the Pub/Sub API failed with " + status
                : "The Pub/Sub API answered "
                    + errorCode.replace("sfdc.platform.eventbus.grpc.", ""))
            + (detail.isEmpty() ? "." : " (" + detail + ").");
    Kind kind = kindOf(status, errorCode);
    return new StreamFailure(
        kind,
        kind == Kind.CAPTURE_OFF
            ? "Change Data Capture is off for the object. " + problem
            : problem,
        switch (kind) {
          case CONNECTION ->
              "If it lasts, check salesforce.eventsUrl, the network and HTTPS_PROXY.";
          case SESSION -> "If it lasts, check the app's session and IP policies.";
          case REPLAY_ID -> "A poll catches up.";
          case CAPTURE_OFF -> TURN_CAPTURE_ON;
          case DELIVERIES -> "It listens again once the org has deliveries to spare.";
          case TOO_MANY_CLIENTS ->
              "The org has too many subscribers at once, and each object with 'events' is one. Stop"
                  + " other subscribers, or set 'events: false' for some objects. It tries again in"
                  + " ten minutes.";
          case ORG_MIGRATED -> "It listens again in half an hour.";
          case REFUSED -> GRANT_ACCESS;
        });
  }

  private static Kind kindOf(String status, String errorCode) {
    if (errorCode.contains(".replayid.")) {
      return Kind.REPLAY_ID;
    }
    if (errorCode.endsWith("concurrent.client.limit.exceeded")) {
      return Kind.TOO_MANY_CLIENTS;
    }
    if (errorCode.endsWith(".limit.exceeded")) {
      return Kind.DELIVERIES;
    }
    if (errorCode.endsWith("org.migrated")) {
      return Kind.ORG_MIGRATED;
    }
    return switch (status) {
      case "UNAUTHENTICATED" -> Kind.SESSION;
      case "NOT_FOUND" -> Kind.CAPTURE_OFF;
      case "PERMISSION_DENIED" -> errorCode.isEmpty() ? Kind.CONNECTION : Kind.REFUSED;
      default -> Kind.CONNECTION;
    };
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public boolean isTransient() {
    return kind == Kind.CONNECTION || kind == Kind.REPLAY_ID;
  }

  /** For one that is not transient: how long to wait before the next try. */
  public Duration retryAfter() {
    return Duration.ofMinutes(kind == Kind.ORG_MIGRATED ? 30 : 10);
  }
}
