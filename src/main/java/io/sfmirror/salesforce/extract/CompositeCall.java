package io.sfmirror.salesforce.extract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.Json;

/** Several GET requests for the price of one API call. At most five of them may be queries. */
final class CompositeCall {
  private final RestApi rest;
  private final ObjectNode request = Json.MAPPER.createObjectNode().put("allOrNone", false);
  private final ArrayNode parts = request.putArray("compositeRequest");

  CompositeCall(RestApi rest) {
    this.rest = rest;
  }

  /** Returns the part, to which headers can be added. */
  ObjectNode add(String reference, String resource) {
    return parts
        .addObject()
        .put("method", "GET")
        .put("url", rest.path(resource))
        .put("referenceId", reference);
  }

  /** Returns each part's reply under its reference, with its httpStatusCode and its body. */
  JsonNode send(String what, RestApi.Parser<JsonNode> parser) {
    ObjectNode replies = Json.MAPPER.createObjectNode();
    for (JsonNode reply : rest.post(what, "composite", request, parser).path("compositeResponse")) {
      replies.set(reply.path("referenceId").asText(), reply);
    }
    return replies;
  }
}
