package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.ScenarioTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Replies that begin well and then go wrong. */
class BrokenBodyTest extends ScenarioTest {
  /** Loads over Bulk, with the first reply to an operation damaged, and returns the log. */
  private String loadAfter(String operation, Function<EditableResponse, Response> damage) {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 40);
    s.defaults.put("api", "bulk");
    s.on(first(operation), (request, normal) -> damage.apply(normal.get()));
    String log = s.load().err();

    s.assertMirrored(accounts);
    return log;
  }

  @ParameterizedTest
  @CsvSource({
    "bulk.status, CUT, the connection broke",
    "bulk.status, STALLED, no data within salesforce.readTimeout",
    "bulk.results, CUT, the connection broke",
    "bulk.results, STALLED, no data within salesforce.readTimeout"
  })
  void theRetrySaysWhatHappened(
      String operation, EditableResponse.Delivery delivery, String reason) {
    s.salesforce.put("readTimeout", "1s");
    s.top.put("retries", "10");
    assertThat(loadAfter(operation, reply -> reply.delivered(delivery)))
        .contains("retry 1", reason);
  }

  @Test
  void halfAGzipStreamInACompleteReplyIsRetried() {
    assertThat(loadAfter("bulk.results", BrokenBodyTest::halfOfItsGzip))
        .contains("retry 1", "incomplete");
  }

  private static Response halfOfItsGzip(Response whole) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(whole.text().getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // Without a row count to miss, only the gzip stream can tell that it is short.
    return new Response(200, "text/csv", Arrays.copyOf(packed.toByteArray(), packed.size() / 2))
        .header("Content-Encoding", "gzip")
        .header("Sforce-Locator", "null");
  }

  /** No command can choose to be stopped between the headers and the end of a body. */
  @Test
  void anInterruptEndsTheWaitForAStalledBody() throws IOException {
    s.tamper(
        (request, normal) ->
            new EditableResponse(
                    Response.json(200, "[" + "1,".repeat(1000) + "1]")
                        .header("Content-Encoding", "identity"))
                .delivered(EditableResponse.Delivery.STALLED));
    Http http = new Http(Duration.ofMinutes(1), 1, Map.of());
    try (Reply reply = http.send(HttpRequest.newBuilder(URI.create(s.simulator.url())))) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(reply.body()::readAllBytes)
          .isInstanceOf(Cancellation.class)
          .hasMessageContaining("Stopped on request");
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
