package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One call to the simulated org. The parts of a composite call are requests of their own.
 *
 * @param headers by lower-case name
 */
public record Request(String method, URI uri, Map<String, String> headers, String body) {
  private static final Pattern SOAP_CALL = Pattern.compile("Body[^>]*>\\s*<(?:\\w+:)?(\\w+)");
  private static final Pattern SOAP_QUERY = Pattern.compile("(?s)queryString[^>]*>(.*?)</");

  /**
   * The SOAP call's name, or one such as {@code token}, {@code rest.query} or {@code bulk.results}.
   */
  public String operation() {
    String path = uri.getPath();
    if (path.startsWith("/services/Soap/")) {
      Matcher call = SOAP_CALL.matcher(body);
      return call.find() ? call.group(1) : "unknown";
    }
    if (path.equals("/services/oauth2/token")) {
      return "token";
    }
    String resource = path.replaceFirst("^/services/data/v\\d+\\.0/", "").replaceFirst("/$", "");
    if (method.equals("GET") && resource.matches("sobjects/\\w+/\\p{Alnum}{15,18}/\\w+")) {
      return "rest.body";
    }
    return switch (method + " " + resource.replaceFirst("^(jobs/query|sobjects)/\\w+", "$1/X")) {
      case "POST composite" -> "composite";
      case "GET query", "GET queryAll" -> "rest.query";
      case "GET sobjects/X/deleted" -> "rest.deleted";
      case "GET sobjects/X/describe" -> "rest.describe";
      case "GET tooling/query" -> "tooling.query";
      case "GET limits" -> "rest.limits";
      case "GET limits/recordCount" -> "rest.recordCount";
      case "POST jobs/query" -> "bulk.create";
      case "GET jobs/query/X" -> "bulk.status";
      case "GET jobs/query/X/results" -> "bulk.results";
      case "GET jobs/query/X/resultPages", "GET jobs/query/X/resultpages" -> "bulk.resultPages";
      case "PATCH jobs/query/X" -> "bulk.abort";
      case "DELETE jobs/query/X" -> "bulk.delete";
      default -> "unknown";
    };
  }

  /** The query that the request carries, or an empty string. */
  public String soql() {
    if (operation().equals("bulk.create")) {
      return Response.parse(body).path("query").asText();
    }
    Matcher query = SOAP_QUERY.matcher(body);
    return query.find() ? Xml.unescape(query.group(1)) : parameters().getOrDefault("q", "");
  }

  public Map<String, String> parameters() {
    return form(requireNonNullElse(uri.getRawQuery(), ""));
  }

  int apiVersion() {
    Matcher version = Pattern.compile("/v?(\\d+)\\.0").matcher(uri.getPath());
    return version.find() ? Integer.parseInt(version.group(1)) : 0;
  }

  /** The path's segment after the given one. */
  String segmentAfter(String segment) {
    List<String> segments = List.of(uri.getPath().split("/", -1));
    return segments.get(segments.indexOf(segment) + 1);
  }

  static Map<String, String> form(String encoded) {
    Map<String, String> form = new HashMap<>();
    for (String pair : encoded.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (parts.length == 2) {
        form.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
      }
    }
    return form;
  }
}
