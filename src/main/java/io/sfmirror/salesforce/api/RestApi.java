package io.sfmirror.salesforce.api;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.salesforce.auth.OrgSession;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Requests to REST and Bulk 2.0 resources. Paths are always built here, never taken from a reply.
 */
public final class RestApi {

  private static final String JSON = "application/json";

  private final ApiCalls calls;

  public RestApi(ApiCalls calls) {
    this.calls = calls;
  }

  public String path(String resource) {
    return "/services/data/v" + calls.shared().version() + ".0/" + resource;
  }

  /** Reads the body of a successful reply. */
  public interface Parser<T> {
    T parse(Reply reply) throws IOException;
  }

  public JsonNode get(String what, String resource) {
    return call(what, "GET", resource, null, JSON, Json::parse);
  }

  /** Empty if Salesforce refuses this one request. */
  public Optional<JsonNode> getUnlessRefused(String what, String resource) {
    return SalesforceFailure.unlessRefused(() -> get(what, resource));
  }

  public JsonNode post(String what, String resource, JsonNode body, Parser<JsonNode> parser) {
    return call(what, "POST", resource, body, JSON, parser);
  }

  /** For a resource of any type and size. */
  public <T> T stream(String what, String resource, Parser<T> parser) {
    return call(what, "GET", resource, null, "*/*", parser);
  }

  private <T> T call(
      String what,
      String method,
      String resource,
      @Nullable JsonNode body,
      String accept,
      Parser<T> parser) {
    return calls.make(
        what,
        session -> {
          try (Reply reply = open(session, method, resource, body, accept)) {
            return parser.parse(reply);
          }
        });
  }

  /** Returns a successful reply, which the caller closes. */
  public Reply open(
      OrgSession session, String method, String resource, @Nullable JsonNode body, String accept)
      throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(session.instance().resolve(path(resource)))
            .header("Authorization", "Bearer " + session.token().reveal())
            .header("Accept", accept);
    if (body == null) {
      request.method(method, HttpRequest.BodyPublishers.noBody());
    } else {
      request.header("Content-Type", "application/json; charset=UTF-8");
      request.method(method, HttpRequest.BodyPublishers.ofString(body.toString()));
    }
    Reply reply = calls.shared().http().send(request);
    calls.shared().usage().report(reply.header("Sforce-Limit-Info"));
    if (reply.status() / 100 == 2) {
      return reply;
    }
    try (reply) {
      throw error(reply.status(), Json.parse(reply));
    }
  }

  public static SalesforceFailure error(int status, JsonNode body) {
    JsonNode first = body.isArray() ? body.path(0) : body;
    if (first.hasNonNull("errorCode")) {
      return SalesforceFailure.refused(
          status, first.path("errorCode").asText(), first.path("message").asText());
    }
    return status == 401
        ? SalesforceFailure.refused(status, "INVALID_SESSION_ID", "")
        : SalesforceFailure.page(status);
  }
}
