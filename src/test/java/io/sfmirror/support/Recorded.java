package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Replies recorded from real orgs. A test that asks for them is skipped where there are none. */
public final class Recorded {
  private Recorded() {}

  public static Path path(String name) {
    String folder = System.getProperty("sfmirror.recorded", "");
    assumeFalse(folder.isEmpty(), "Set -Dsfmirror.recorded to the folder of recorded replies");
    return Path.of(folder, name);
  }

  public static String text(String name) {
    try {
      return Files.readString(path(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static JsonNode json(String name) {
    try {
      return new ObjectMapper().readTree(text(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One request and its reply. The operation is named as the simulator names it. */
  public record Exchange(String operation, Response response) {}

  /** The exchanges of a file that holds several, in the order in which they were recorded. */
  public static List<Exchange> exchanges(String name) {
    List<Exchange> exchanges = new ArrayList<>();
    for (JsonNode pair : json(name).path("interactions")) {
      URI uri = URI.create(pair.at("/request/path").asText());
      Request request = new Request(pair.at("/request/method").asText(), uri, Map.of(), "");
      exchanges.add(new Exchange(request.operation(), response(pair.path("response"))));
    }
    return exchanges;
  }

  private static Response response(JsonNode recorded) {
    String body =
        recorded.has("json") ? recorded.get("json").toString() : recorded.get("text").asText();
    ObjectNode headers = (ObjectNode) recorded.get("headers");
    String type = headers.remove("content-type").asText();
    Response response = new Response(recorded.get("status").asInt(), type, body.getBytes(UTF_8));
    headers
        .properties()
        .forEach(header -> response.header(header.getKey(), header.getValue().asText()));
    return response;
  }

  /** The JSON files of a folder. */
  public static List<String> list(String folder) {
    try (Stream<Path> files = Files.list(path(folder))) {
      return files
          .map(file -> folder + "/" + file.getFileName())
          .filter(name -> name.endsWith(".json"))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
