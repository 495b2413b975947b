package io.sfmirror.salesforce.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;

/** Reads JSON replies. */
public final class Json {
  public static final ObjectMapper MAPPER = new ObjectMapper();
  // JSON replies are held as trees, so their size is bounded.
  private static final int LARGEST_JSON = 4 << 20;

  private Json() {}

  public static JsonNode parse(Http.Reply reply) throws IOException {
    byte[] body = reply.body().readNBytes(LARGEST_JSON + 1);
    if (body.length > LARGEST_JSON) {
      throw SalesforceFailure.refused(400, "REPLY_TOO_LARGE", "more than 4 MiB of JSON");
    }
    JsonNode json;
    try {
      json = MAPPER.readTree(body);
    } catch (JsonProcessingException e) {
      json = MissingNode.getInstance();
    }
    if (!json.isContainerNode() && reply.status() == 200) {
      throw SalesforceFailure.page(reply.status());
    }
    return json;
  }
}
