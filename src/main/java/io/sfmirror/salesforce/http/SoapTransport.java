package io.sfmirror.salesforce.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sforce.soap.partner.Connector;
import com.sforce.soap.partner.PartnerConnection;
import com.sforce.ws.ConnectionException;
import com.sforce.ws.ConnectorConfig;
import com.sforce.ws.transport.Transport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/**
 * Carries one force-wsc call over {@link Http}, so that SOAP has the same time-outs and proxy as
 * REST.
 */
public final class SoapTransport implements Transport {
  public interface Operation<T> {
    T on(PartnerConnection partner) throws ConnectionException;
  }

  private static final Pattern OPERATION = Pattern.compile("Body>\\s*<(?:\\w+:)?(\\w+)");

  private final Http http;
  private final Tap tap;
  private final ByteArrayOutputStream request = new ByteArrayOutputStream();
  private String url = "";

  public SoapTransport(Http http, Tap tap) {
    this.http = http;
    this.tap = tap;
  }

  /** A connection is not thread-safe and costs no request, so each call gets its own. */
  public <T> T call(URI host, int version, Operation<T> operation) throws IOException {
    String endpoint = host.resolve("/services/Soap/u/" + version + ".0").toString();
    ConnectorConfig config = new ConnectorConfig();
    // Left unset, either endpoint defaults to a test host inside Salesforce.
    config.setAuthEndpoint(endpoint);
    config.setServiceEndpoint(endpoint);
    config.setManualLogin(true);
    // The tap leaves out elements that the stubs require.
    config.setValidateSchema(false);
    config.setTransportFactory(() -> this);
    try {
      return operation.on(Connector.newConnection(config));
    } catch (ConnectionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      throw SalesforceFailure.broken("not the SOAP reply that was expected", e);
    }
  }

  @Override
  public InputStream getContent() throws IOException {
    HttpRequest.Builder post =
        HttpRequest.newBuilder(URI.create(url))
            .header("Content-Type", "text/xml; charset=UTF-8")
            .header("SOAPAction", "\"\"")
            .POST(HttpRequest.BodyPublishers.ofByteArray(request.toByteArray()));
    try (Reply reply = http.send(post, operation())) {
      if (reply.status() != 200
          || requireNonNullElse(reply.header("Content-Type"), "").contains("html")) {
        throw fault(reply);
      }
      return new ByteArrayInputStream(tap.read(reply.body()));
    } catch (XMLStreamException e) {
      throw e.getNestedException() instanceof IOException cause
          ? cause
          : new IOException("malformed XML", e);
    }
  }

  /** The name of the element in the request's body, such as queryAll. */
  private String operation() {
    Matcher element = OPERATION.matcher(request.toString(UTF_8));
    return element.find() ? element.group(1) : "";
  }

  /** Read here because the stubs lose any fault whose code is newer than they are. */
  private static SalesforceFailure fault(Reply reply) throws IOException {
    List<@Nullable String[]> faults = new ArrayList<>();
    byte[] body = reply.body().readNBytes(1 << 20);
    try {
      new RecordTap("Fault", List.of("faultcode", "faultstring"), faults::add)
          .read(new ByteArrayInputStream(body));
    } catch (XMLStreamException e) {
      return SalesforceFailure.page(reply.status());
    }
    if (faults.isEmpty()) {
      return SalesforceFailure.page(reply.status());
    }
    @Nullable String[] fault = faults.get(faults.size() - 1);
    String code = requireNonNullElse(fault[0], "").replaceFirst(".*:", "");
    String text =
        requireNonNullElse(fault[1], "").replaceFirst("^" + Pattern.quote(code) + ":", "");
    // Every fault is an HTTP 500, so only the code tells whether it is transient.
    return SalesforceFailure.refused(code.equals("Server") ? 500 : 400, code, text);
  }

  @Override
  public boolean isSuccessful() {
    return true;
  }

  @Override
  public void setConfig(ConnectorConfig config) {}

  @Override
  public OutputStream connect(String endpoint, String soapAction) {
    url = endpoint;
    return request;
  }

  @Override
  @SuppressWarnings("NonApiType")
  public OutputStream connect(String endpoint, HashMap<String, String> headers) {
    return connect(endpoint, "");
  }

  @Override
  @SuppressWarnings("NonApiType")
  public OutputStream connect(String endpoint, HashMap<String, String> headers, boolean compress) {
    return connect(endpoint, "");
  }
}
