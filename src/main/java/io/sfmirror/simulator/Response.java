package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A reply of the simulated org. */
public class Response {
  static final ObjectMapper JSON = JsonMapper.builder().build();

  private final int status;
  private final Map<String, String> headers = new LinkedHashMap<>();
  private final byte[] body;
  private final @Nullable FileBody file;

  public Response(int status, String contentType, byte[] body) {
    this(status, Map.of("Content-Type", contentType), body, null);
  }

  Response(int status, Map<String, String> headers, byte[] body, @Nullable FileBody file) {
    this.status = status;
    this.headers.putAll(headers);
    this.body = body;
    this.file = file;
  }

  public static Response json(int status, String text) {
    return new Response(status, "application/json;charset=UTF-8", text.getBytes(UTF_8));
  }

  public static Response xml(int status, String text) {
    return new Response(status, "text/xml; charset=utf-8", text.getBytes(UTF_8));
  }

  /**
   * It is streamed in chunks, with no length ahead. The type is spelled as Salesforce spells it.
   */
  public static Response file(FileBody contents) {
    return new Response(
        200, Map.of("Content-Type", "application/octetstream"), new byte[0], contents);
  }

  static Response json(Object value) {
    return json(200, JSON.valueToTree(value).toString());
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new Refusal("JSON_PARSER_ERROR", e.getOriginalMessage());
    }
  }

  public Response header(String name, String value) {
    headers.put(name, value);
    return this;
  }

  public int status() {
    return status;
  }

  public Map<String, String> headers() {
    return headers;
  }

  public String text() {
    return new String(body, UTF_8);
  }

  byte[] body() {
    return body;
  }

  @Nullable FileBody file() {
    return file;
  }
}
