package io.sfmirror.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * One bucket, and the service that hands out roles, with the refusals that the tests' real S3
 * server does not have. Of a request's signature, it checks only whose key made it.
 */
public final class StrictBucket implements AutoCloseable {
  public static final String KEY_OF_ROLE = "key-of-the-role";

  /** How files may be copied. */
  public enum Copying {
    /** As on Google Cloud Storage. */
    NEVER_IN_PARTS,
    /** As on Amazon, but from 1 MiB on instead of 5 GB. */
    LARGE_ONLY_IN_PARTS
  }

  private record Reply(int status, String xml) {}

  /** By key. */
  public final NavigableMap<String, byte[]> files = new ConcurrentSkipListMap<>();

  /** The form of each request for a role. */
  public final List<Map<String, String>> rolesAskedFor = new CopyOnWriteArrayList<>();

  public volatile Copying copying = Copying.NEVER_IN_PARTS;
  public volatile boolean isReadOnly;
  public volatile String allowedKey = "key";

  private final Map<String, Map<Integer, byte[]>> partsByKey = new HashMap<>();
  private final HttpServer server;

  public StrictBucket() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      String key = exchange.getRequestURI().getPath().replaceFirst("^/bucket/?", "");
      String method = exchange.getRequestMethod();
      if (method.matches("GET|HEAD") && files.containsKey(key) && isAllowed(exchange)) {
        send(exchange, 200, files.get(key));
        return;
      }
      Reply reply =
          key.equals("/") ? role(form(new String(body, UTF_8))) : answer(exchange, key, body);
      send(exchange, reply.status, reply.xml.getBytes(UTF_8));
    }
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    boolean isHead = exchange.getRequestMethod().equals("HEAD");
    if (isHead) {
      exchange.getResponseHeaders().set("Content-Length", String.valueOf(body.length));
    }
    exchange.sendResponseHeaders(status, isHead || body.length == 0 ? -1 : body.length);
    if (!isHead) {
      exchange.getResponseBody().write(body);
    }
  }

  private boolean isAllowed(HttpExchange exchange) {
    return exchange.getRequestHeaders().getFirst("Authorization").contains("=" + allowedKey + "/");
  }

  private Reply role(Map<String, String> form) {
    rolesAskedFor.add(form);
    return new Reply(
        200,
        """
        <%1$sResponse><%1$sResult><Credentials><AccessKeyId>%2$s</AccessKeyId>
        <SecretAccessKey>secret</SecretAccessKey><SessionToken>token</SessionToken>
        <Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></%1$sResult></%1$sResponse>
        """
            .formatted(form.get("Action"), KEY_OF_ROLE));
  }

  private Reply answer(HttpExchange exchange, String key, byte[] body) {
    Map<String, String> query = form(Objects.toString(exchange.getRequestURI().getRawQuery(), ""));
    String method = exchange.getRequestMethod();
    if (!isAllowed(exchange) || (isReadOnly && !method.matches("GET|HEAD"))) {
      return error(403, "AccessDenied");
    }
    return switch (method) {
      case "PUT" -> put(exchange, key, query, body);
      case "POST" -> query.containsKey("uploadId") ? joinParts(key) : beginParts(key);
      case "DELETE" -> {
        (query.containsKey("uploadId") ? partsByKey : files).remove(key);
        yield new Reply(204, "");
      }
      default -> key.isEmpty() ? list(query) : error(404, "NoSuchKey");
    };
  }

  private Reply put(HttpExchange exchange, String key, Map<String, String> query, byte[] body) {
    String source = exchange.getRequestHeaders().getFirst("x-amz-copy-source");
    byte[] bytes =
        source == null ? body : files.get(URLDecoder.decode(source, UTF_8).replace("bucket/", ""));
    boolean isPart = query.containsKey("partNumber");
    if (source != null && isPart && copying == Copying.NEVER_IN_PARTS) {
      return error(501, "NotImplemented");
    }
    if (source != null && !isPart && copying != Copying.NEVER_IN_PARTS && bytes.length >= 1 << 20) {
      return error(400, "InvalidRequest");
    }
    if (isPart) {
      partsByKey.get(key).put(Integer.valueOf(query.get("partNumber")), rangeOf(bytes, exchange));
    } else {
      files.put(key, bytes);
    }
    String result = isPart ? "CopyPartResult" : "CopyObjectResult";
    return new Reply(200, source == null ? "" : "<%1$s><ETag>1</ETag></%1$s>".formatted(result));
  }

  private static byte[] rangeOf(byte[] bytes, HttpExchange exchange) {
    String range = exchange.getRequestHeaders().getFirst("x-amz-copy-source-range");
    if (range == null) {
      return bytes;
    }
    String[] ends = range.split("[=-]", -1);
    return Arrays.copyOfRange(bytes, Integer.parseInt(ends[1]), Integer.parseInt(ends[2]) + 1);
  }

  private Reply beginParts(String key) {
    partsByKey.put(key, new TreeMap<>());
    return new Reply(
        200,
        "<InitiateMultipartUploadResult><UploadId>1</UploadId></InitiateMultipartUploadResult>");
  }

  private Reply joinParts(String key) {
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    partsByKey.remove(key).values().forEach(whole::writeBytes);
    files.put(key, whole.toByteArray());
    return new Reply(
        200, "<CompleteMultipartUploadResult><ETag>1</ETag></CompleteMultipartUploadResult>");
  }

  private Reply list(Map<String, String> query) {
    String prefix = query.get("prefix");
    return new Reply(
        200,
        files.keySet().stream()
            .filter(key -> key.startsWith(prefix))
            .map(
                key -> {
                  int slash =
                      query.containsKey("delimiter") ? key.indexOf('/', prefix.length()) : -1;
                  return slash < 0
                      ? "<Contents><Key>" + key + "</Key></Contents>"
                      : "<CommonPrefixes><Prefix>"
                          + key.substring(0, slash + 1)
                          + "</Prefix></CommonPrefixes>";
                })
            .distinct()
            .collect(joining("", "<ListBucketResult>", "</ListBucketResult>")));
  }

  private static Reply error(int status, String code) {
    return new Reply(
        status, "<Error><Code>%1$s</Code><Message>%1$s</Message></Error>".formatted(code));
  }

  private static Map<String, String> form(String encoded) {
    Map<String, String> form = new HashMap<>();
    for (String pair : encoded.split("&", -1)) {
      String[] parts = pair.split("=", 2);
      form.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
    }
    return form;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
