package io.sfmirror.salesforce.http;

import static java.util.Objects.requireNonNullElse;

import com.github.mizosoft.methanol.HttpReadTimeoutException;
import com.github.mizosoft.methanol.MoreBodyHandlers;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.report.Wait;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.ReadableByteChannel;
import java.time.Duration;

/**
 * A response body that fails when it stalls, as the JDK's own time-out ends with the headers.
 * Methanol does the timing; this puts its failures, all called "Upstream error", in a user's words.
 */
record TimedBody(ReadableByteChannel channel) implements ReadableByteChannel {
  /** A channel, because the body stream of Java 17 ignores interrupts. */
  static HttpResponse.BodyHandler<ReadableByteChannel> handler(Duration longestSilence) {
    return MoreBodyHandlers.withReadTimeout(MoreBodyHandlers.ofByteChannel(), longestSilence);
  }

  @Override
  public int read(ByteBuffer target) throws IOException {
    try {
      return Wait.during("the rest of a reply from Salesforce", () -> channel.read(target));
    } catch (ClosedByInterruptException e) {
      throw Cancellation.ofThisThread();
    } catch (IOException e) {
      throw broken(requireNonNullElse(e.getCause(), e));
    }
  }

  static IOException broken(Throwable cause) {
    return new IOException(
        cause instanceof HttpReadTimeoutException
            ? "no data within salesforce.readTimeout"
            : "the connection broke: " + cause.getMessage(),
        cause);
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
