package io.sfmirror.salesforce.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.filter.FilteringParserDelegate;
import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.OutputStream;

/** Reads JSON replies. */
public final class Json {
  public static final ObjectMapper MAPPER = new ObjectMapper();
  // JSON replies are held as trees, so their size is bounded.
  private static final int LARGEST_JSON = 4 << 20;

  private Json() {}

  public static JsonNode parse(Reply reply) throws IOException {
    byte[] body = reply.body().readNBytes(LARGEST_JSON + 1);
    if (body.length > LARGEST_JSON) {
      throw SalesforceFailure.refused(400, "REPLY_TOO_LARGE", "more than 4 MiB of JSON");
    }
    return tree(reply, MAPPER.createParser(body));
  }

  /** For a reply of any size, of which the filter keeps little. */
  public static JsonNode parse(Reply reply, TokenFilter filter) throws IOException {
    JsonNode json =
        tree(
            reply,
            new FilteringParserDelegate(
                MAPPER.createParser(reply.body()).disable(JsonParser.Feature.AUTO_CLOSE_SOURCE),
                filter,
                TokenFilter.Inclusion.INCLUDE_ALL_AND_PATH,
                /* allowMultipleMatches= */ true));
    // A connection can be used again only if its reply was read to the end.
    reply.body().transferTo(OutputStream.nullOutputStream());
    return json;
  }

  private static JsonNode tree(Reply reply, JsonParser parser) throws IOException {
    JsonNode json;
    try {
      json = MAPPER.readTree(parser);
    } catch (JsonProcessingException e) {
      json = null;
    }
    if ((json == null || !json.isContainerNode()) && reply.status() == 200) {
      throw SalesforceFailure.page(reply.status());
    }
    return requireNonNullElse(json, MissingNode.getInstance());
  }
}
