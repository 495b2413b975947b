package io.sfmirror.salesforce.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpHeaders;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** A reply whose body has yet to be read. */
public final class Reply implements AutoCloseable {
  private static final int BUFFER = 1 << 16;
  private static final int NO_CONTENT = 204;

  private final int status;
  private final HttpHeaders headers;
  private final ReadableByteChannel bytes;
  private @Nullable InputStream body;

  Reply(int status, HttpHeaders headers, ReadableByteChannel bytes) {
    this.status = status;
    this.headers = headers;
    this.bytes = bytes;
  }

  public int status() {
    return status;
  }

  public HttpHeaders headers() {
    return headers;
  }

  public @Nullable String header(String name) {
    return headers.firstValue(name).orElse(null);
  }

  /** Unpacked as it is read. Methanol's decoder unpacks ahead, which takes more time and memory. */
  public InputStream body() throws IOException {
    if (body == null) {
      InputStream sent = Channels.newInputStream(bytes);
      body =
          status != NO_CONTENT && "gzip".equalsIgnoreCase(header("Content-Encoding"))
              ? new GZIPInputStream(sent, BUFFER)
              : sent;
    }
    return body;
  }

  @Override
  public void close() throws IOException {
    (body == null ? bytes : body).close();
  }
}
