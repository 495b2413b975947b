package io.sfmirror.events.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.grpc.Metadata;
import io.grpc.Status;
import io.sfmirror.support.Recorded;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a real org's Pub/Sub API sent. */
class RecordedEventsTest {
  @Test
  void thePayloadsHeaderIsDecoded() throws IOException {
    ChangeHeader header =
        ChangeHeader.decode(
            ChangeHeader.schemaIn(
                Recorded.json("events/schema-AccountChangeEvent.json").path("schema").toString()),
            Files.readAllBytes(Recorded.path("events/FetchResponse-Account-update.payload.bin")));

    assertThat(header.changeType()).isEqualTo("UPDATE");
    assertThat(header.notices())
        .contains(
            List.of(
                new ChangeNotice(
                    "0014H00002LbR7QQAV", Instant.parse("2022-08-02T11:36:05Z"), false)));
  }

  @ParameterizedTest
  @CsvSource({
    "subscribe_unknown_topic, CAPTURE_OFF",
    "get_topic_unknown, CAPTURE_OFF",
    "subscribe_bad_replay, REPLAY_ID",
    "subscribe_old_replay, REPLAY_ID",
    "subscribe_bad_token, SESSION",
    "subscribe_no_tenant, SESSION",
    "subscribe_num_requested_0, CONNECTION",
    "subscribe_bad_topic_syntax, REFUSED",
    "get_schema_unknown, CONNECTION"
  })
  void anErrorIsUnderstood(String name, StreamFailure.Kind kind) {
    JsonNode error = Recorded.json("events/error-trailers.json").path("errors").path(name);
    Metadata trailers = new Metadata();
    error
        .path("trailers")
        .properties()
        .forEach(
            trailer ->
                trailers.put(
                    Metadata.Key.of(trailer.getKey(), Metadata.ASCII_STRING_MARSHALLER),
                    trailer.getValue().asText()));
    Status status =
        Status.Code.valueOf(error.path("status").asText())
            .toStatus()
            .withDescription(error.path("details").asText());

    assertThat(PubSubConnection.failure(status.asException(trailers)))
        .hasMessageContaining(error.path("details").asText())
        .isInstanceOfSatisfying(
            StreamFailure.class, failure -> assertThat(failure.kind()).isEqualTo(kind));
  }
}
