package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A reply of the simulated org, or one that a hook puts in its place. */
public final class Response {
  static final ObjectMapper JSON = JsonMapper.builder().build();

  /** How much of the body reaches the client. */
  public enum Delivery {
    WHOLE,
    /** Half of it, and then the connection closes. */
    CUT,
    /** Half of it, and then nothing. */
    STALLED
  }

  private final int status;
  private final Map<String, String> headers = new LinkedHashMap<>();
  private byte[] body;
  private @Nullable FileBody file;
  private Delivery delivery = Delivery.WHOLE;

  public Response(int status, String contentType, byte[] body) {
    this.status = status;
    this.body = body;
    headers.put("Content-Type", contentType);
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
    Response response = new Response(200, "application/octetstream", new byte[0]);
    response.file = contents;
    return response;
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

  public Response delivered(Delivery how) {
    delivery = how;
    return this;
  }

  public Response edited(UnaryOperator<String> edit) {
    body = edit.apply(text()).getBytes(UTF_8);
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

  Delivery delivery() {
    return delivery;
  }
}
