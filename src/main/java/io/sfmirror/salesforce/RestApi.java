package io.sfmirror.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import org.jspecify.annotations.Nullable;

/**
 * Requests to REST and Bulk 2.0 resources. Paths are always built here, never taken from a reply.
 */
final class RestApi {
  static final ObjectMapper JSON = new ObjectMapper();
  // JSON replies are held as trees, so their size is bounded.
  private static final int LARGEST_JSON = 4 << 20;

  private final Calls calls;

  RestApi(Calls calls) {
    this.calls = calls;
  }

  String path(String resource) {
    return "/services/data/v" + calls.link().version() + ".0/" + resource;
  }

  static String encode(Object value) {
    return URLEncoder.encode(value.toString(), UTF_8);
  }

  JsonNode json(String what, String method, String resource, @Nullable JsonNode body) {
    return calls.make(
        what,
        session -> {
          try (Http.Reply reply = open(session, method, resource, body, "application/json")) {
            return parse(reply);
          }
        });
  }

  /** Returns a successful reply, which the caller closes. */
  Http.Reply open(
      Session session, String method, String resource, @Nullable JsonNode body, String accept)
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
    Http.Reply reply = calls.link().http().send(request);
    calls.link().usage().report(reply.header("Sforce-Limit-Info"));
    if (reply.status() / 100 == 2) {
      return reply;
    }
    try (reply) {
      throw error(reply.status(), parse(reply));
    }
  }

  static SalesforceException error(int status, JsonNode body) {
    JsonNode first = body.isArray() ? body.path(0) : body;
    if (first.hasNonNull("errorCode")) {
      return SalesforceException.refused(
          status, first.path("errorCode").asText(), first.path("message").asText());
    }
    return status == 401
        ? SalesforceException.refused(status, "INVALID_SESSION_ID", "")
        : SalesforceException.page(status);
  }

  static JsonNode parse(Http.Reply reply) throws IOException {
    byte[] body = reply.body().readNBytes(LARGEST_JSON + 1);
    if (body.length > LARGEST_JSON) {
      throw SalesforceException.refused(400, "REPLY_TOO_LARGE", "more than 4 MiB of JSON");
    }
    JsonNode json;
    try {
      json = JSON.readTree(body);
    } catch (JsonProcessingException e) {
      json = MissingNode.getInstance();
    }
    if (!json.isContainerNode() && reply.status() == 200) {
      throw SalesforceException.page(reply.status());
    }
    return json;
  }
}
