package io.sfmirror.simulator;

import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.UUID;

/**
 * The errors of the Pub/Sub API. Those up to {@link #UNKNOWN_SCHEMA} are as a real org sent them.
 * Of the others, only the codes are known.
 */
public enum PubSubError {
  BAD_TOKEN(
      Status.UNAUTHENTICATED,
      "service.auth.error",
      "An authentication exception occurred. Provide valid authentication via metadata headers."),
  BLANK_HEADER(
      Status.UNAUTHENTICATED,
      "service.auth.headers.invalid",
      "The auth headers value for key %s is invalid. Provide valid auth headers. The auth headers"
          + " can't be blank."),
  BAD_REPLAY_ID(
      Status.INVALID_ARGUMENT,
      "subscription.fetch.replayid.corrupted",
      "The Replay ID validation failed. Ensure that the Replay ID is valid."),
  NONE_REQUESTED(
      Status.INVALID_ARGUMENT,
      "subscription.fetch.requested.events.invalid",
      "The requested number of events in a fetch request must be greater than zero."),
  UNKNOWN_TOPIC(
      Status.NOT_FOUND,
      "topic.not.found",
      "The topic information for %s not found. Ensure the topic name is correct and that the topic"
          + " exists."),
  FORBIDDEN_TOPIC(
      Status.PERMISSION_DENIED,
      "topic.meta.permission",
      "An error occurred while getting the metadata for %s. Ensure the credentials and topic name"
          + " are correct."),
  UNKNOWN_SCHEMA(
      Status.UNAVAILABLE,
      "schema.api.unavailable",
      "The schema information for %s is unavailable."),
  NO_REPLAY_ID(
      Status.INVALID_ARGUMENT,
      "subscription.fetch.replayid.validation.failed",
      "A custom replay needs a Replay ID."),
  OUTAGE(Status.INTERNAL, "service.unavailable", "The service is unavailable."),
  DELIVERIES_SPENT(
      Status.RESOURCE_EXHAUSTED,
      "subscription.limit.exceeded",
      "The event delivery allocation is exceeded."),
  TOO_MANY_CLIENTS(
      Status.RESOURCE_EXHAUSTED,
      "concurrent.client.limit.exceeded",
      "The limit on concurrent clients is exceeded."),
  ORG_MIGRATED(Status.UNAVAILABLE, "service.org.migrated", "The org has been migrated.");

  private final Status.Code status;
  private final String code;
  private final String message;

  PubSubError(Status status, String code, String message) {
    this.status = status.getCode();
    this.code = code;
    this.message = message;
  }

  static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  static String newRpcId() {
    return UUID.randomUUID().toString().replace("-", "");
  }

  /** For a message that names nothing. */
  StatusRuntimeException in(String method) {
    return in(method, "");
  }

  /** {@code subject} fills the message's gap. */
  StatusRuntimeException in(String method, String subject) {
    String rpcId = newRpcId();
    Metadata trailers = new Metadata();
    trailers.put(key("error-code"), "sfdc.platform.eventbus.grpc." + code);
    trailers.put(key("rpc-id"), rpcId);
    trailers.put(key("type"), method);
    return status
        .toStatus()
        .withDescription(message.replace("%s", subject) + " rpcId: " + rpcId)
        .asRuntimeException(trailers);
  }
}
