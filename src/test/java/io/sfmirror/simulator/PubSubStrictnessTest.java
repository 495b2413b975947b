package io.sfmirror.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import eventbus.v1.FetchRequest;
import eventbus.v1.FetchResponse;
import eventbus.v1.ProducerEvent;
import eventbus.v1.PubSubGrpc;
import eventbus.v1.ReplayPreset;
import eventbus.v1.SchemaRequest;
import eventbus.v1.TopicRequest;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.MetadataUtils;
import io.sfmirror.support.Recorded;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain gRPC client, with none of sfmirror's code, against the simulated Pub/Sub API. */
class PubSubStrictnessTest {
  private static final String TOPIC = "/data/AccountChangeEvent";

  private final Org org = new Org(() -> Instant.parse("2026-03-04T09:00:00.750Z"));
  private final OrgObject accounts =
      org.define(Describes.object("Account", "001", "Name:string:80", "Due__c:date"));
  private final Map<String, String> headers = new HashMap<>();
  private final Semaphore subscribed = new Semaphore(0);
  private Simulator simulator;
  private FaultyPubSubApi pubSub;
  private ManagedChannel channel;

  @BeforeEach
  void connect() throws IOException {
    org.events().capture("Account");
    simulator = new Simulator(org, 0);
    pubSub = simulator.serveEvents(0);
    pubSub.onSubscribe(request -> subscribed.release());
    channel =
        ManagedChannelBuilder.forAddress("127.0.0.1", URI.create(pubSub.url()).getPort())
            .usePlaintext()
            .build();
    headers.putAll(
        Map.of(
            "accesstoken",
            simulator.logins().newSession(),
            "instanceurl",
            simulator.url(),
            "tenantid",
            org.id()));
  }

  @AfterEach
  void disconnect() {
    channel.shutdownNow();
    simulator.close();
  }

  private PubSubGrpc.PubSubBlockingV2Stub stub() {
    Metadata metadata = new Metadata();
    headers.forEach((name, value) -> metadata.put(PubSubError.key(name), value));
    return PubSubGrpc.newBlockingV2Stub(channel)
        .withDeadlineAfter(1, TimeUnit.MINUTES)
        .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(metadata));
  }

  private static FetchRequest.Builder fetch(int events) {
    return FetchRequest.newBuilder().setTopicName(TOPIC).setNumRequested(events);
  }

  private static FetchRequest.Builder after(ByteString replayId) {
    return fetch(1).setReplayPreset(ReplayPreset.CUSTOM).setReplayId(replayId);
  }

  private BlockingClientCall<FetchRequest, FetchResponse> subscribe(FetchRequest.Builder first)
      throws Exception {
    BlockingClientCall<FetchRequest, FetchResponse> call = stub().subscribe();
    call.write(first.build());
    return call;
  }

  private FetchResponse stored() throws Exception {
    return subscribe(fetch(100).setReplayPreset(ReplayPreset.EARLIEST)).read();
  }

  private Schema schema(String id) throws StatusException {
    return new Schema.Parser()
        .parse(
            stub().getSchema(SchemaRequest.newBuilder().setSchemaId(id).build()).getSchemaJson());
  }

  private GenericRecord decode(FetchResponse response, int index) throws Exception {
    ProducerEvent event = response.getEvents(index).getEvent();
    return new GenericDatumReader<GenericRecord>(schema(event.getSchemaId()))
        .read(null, DecoderFactory.get().binaryDecoder(event.getPayload().toByteArray(), null));
  }

  private void provoke(String error) throws Exception {
    switch (error) {
      case "subscribe_unknown_topic" ->
          subscribe(fetch(1).setTopicName("/event/No_Such_Event__e")).read();
      case "subscribe_bad_topic_syntax" -> subscribe(fetch(1).setTopicName("no-slash")).read();
      case "subscribe_bad_replay" -> subscribe(after(ByteString.copyFromUtf8("garbled"))).read();
      case "subscribe_num_requested_0" -> subscribe(fetch(0)).read();
      case "get_schema_unknown" -> schema("AAAAAAAAAAAAAAAAAAAAAA");
      case "get_topic_unknown" ->
          stub()
              .getTopic(TopicRequest.newBuilder().setTopicName("/event/No_Such_Event__e").build());
      case "subscribe_old_replay" -> {
        accounts.insert(Map.of());
        ByteString old = stored().getLatestReplayId();
        org.advance(Duration.ofHours(73));
        headers.put("accesstoken", simulator.logins().newSession());
        subscribe(after(old)).read();
      }
      default -> {
        headers.putAll(
            error.equals("subscribe_no_tenant")
                ? Map.of("tenantid", "")
                : Map.of("accesstoken", "wrong"));
        subscribe(fetch(1)).read();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "subscribe_unknown_topic",
        "subscribe_bad_replay",
        "subscribe_old_replay",
        "subscribe_bad_token",
        "subscribe_no_tenant",
        "subscribe_num_requested_0",
        "subscribe_bad_topic_syntax",
        "get_schema_unknown",
        "get_topic_unknown"
      })
  void anErrorIsAsRecorded(String name) {
    JsonNode recorded = Recorded.json("events/error-trailers.json").path("errors").path(name);

    StatusException error = catchThrowableOfType(StatusException.class, () -> provoke(name));

    assertThat(error.getStatus().getCode()).hasToString(recorded.path("status").asText());
    for (String trailer : List.of("error-code", "type")) {
      assertThat(error.getTrailers().get(PubSubError.key(trailer)))
          .isEqualTo(recorded.path("trailers").path(trailer).asText());
    }
    assertThat(error.getStatus().getDescription())
        .isEqualTo(
            recorded
                .path("details")
                .asText()
                .replace("00Dxx0000000001AAA", org.id())
                .replace(
                    recorded.at("/trailers/rpc-id").asText(),
                    error.getTrailers().get(PubSubError.key("rpc-id"))));
  }

  @Test
  void theHeaderAndTheSchemasIdAreAsRecorded() throws Exception {
    JsonNode recorded = Recorded.json("events/schema-AccountChangeEvent.json");
    String id = pubSub.addSchema(recorded.path("schema").toString());
    String own =
        stub().getTopic(TopicRequest.newBuilder().setTopicName(TOPIC).build()).getSchemaId();

    assertThat(id).isEqualTo(recorded.path("schema_id").asText());
    assertThat(schema(own).getFields().get(0).schema())
        .isEqualTo(schema(id).getFields().get(0).schema());
  }

  @Test
  void aTokenInJwtFormatIsRefused() {
    simulator.logins().issueJwtTokens();
    headers.put("accesstoken", simulator.logins().newSession());
    assertThatThrownBy(this::stored).hasMessageStartingWith("UNAUTHENTICATED");
  }

  @Test
  void anUpdateHasOnlyItsChangesAndNoStamp() throws Exception {
    String id = accounts.insert(Map.of("Name", "Acme"));
    accounts.update(id, Map.of("Due__c", "1970-01-02"));

    GenericRecord update = decode(stored(), 1);
    assertThat(update.hasField("SystemModstamp") || update.hasField("IsDeleted")).isFalse();
    assertThat(update.get("Name")).isNull();
    assertThat(update.get("Due__c")).isEqualTo(86_400_000L);
    // LastModifiedDate and Due__c are fields 2 and 4.
    assertThat(update.get("ChangeEventHeader").toString())
        .contains("[\"0x14\"]", "\"commitTimestamp\": 1772614800000");
  }

  @Test
  void noMoreIsSentThanWasRequestedAndAStreamThatIsOwedNothingIsClosed() throws Exception {
    IntStream.range(0, 110).forEach(i -> accounts.insert(Map.of()));
    BlockingClientCall<FetchRequest, FetchResponse> call =
        subscribe(fetch(500).setReplayPreset(ReplayPreset.EARLIEST));
    assertThat(call.read().getEventsCount()).isEqualTo(100);
    call.write(fetch(3).build());
    assertThat(call.read().getEventsCount()).isEqualTo(3);

    org.advance(Duration.ofSeconds(60));
    assertThatThrownBy(call::read).hasMessageContaining("No further events were requested");
  }

  @Test
  void aNewStreamMissesItsFirstSecondsAndAKeepaliveGivesAPosition() throws Exception {
    BlockingClientCall<FetchRequest, FetchResponse> call = subscribe(fetch(5));
    subscribed.acquire();
    accounts.insert(Map.of("Name", "Missed"));
    org.advance(Duration.ofSeconds(270));

    FetchResponse keepalive = call.read();
    assertThat(keepalive.getEventsList()).isEmpty();
    assertThat(keepalive.getPendingNumRequested()).isEqualTo(5);
    accounts.insert(Map.of("Name", "Next"));
    assertThat(decode(subscribe(after(keepalive.getLatestReplayId())).read(), 0).get("Name"))
        .hasToString("Next");
  }

  @Test
  void aTransactionsChangesAreMergedUntilTheyOverflow() {
    Org.Transaction transaction = org.begin();
    org.advance(Duration.ofMinutes(1));
    List<String> ids = IntStream.range(0, 1002).mapToObj(i -> accounts.insert(Map.of())).toList();
    Map<String, String> hundredFields = new HashMap<>();
    IntStream.range(0, 100).forEach(i -> hundredFields.put("Field" + i + "__c", "1"));

    List<ChangeEvent> events =
        org.events()
            .withhold(
                () ->
                    transaction.commit(() -> ids.forEach(id -> accounts.touch(id, hundredFields))));

    assertThat(events)
        .extracting(ChangeEvent::changeType)
        .containsExactly("UPDATE", "GAP_OVERFLOW");
    assertThat(events.get(0).recordIds()).isEqualTo(ids.subList(0, 1000));
    assertThat(events.get(0).committedAt()).isEqualTo(org.now());
  }

  @Test
  void onlyFiveObjectsCanHaveIt() {
    IntStream.range(0, 5).forEach(i -> org.define(Describes.object("Item" + i + "__c", "a0" + i)));
    IntStream.range(0, 4).forEach(i -> org.events().capture("Item" + i + "__c"));
    assertThatThrownBy(() -> org.events().capture("Item4__c")).isInstanceOf(Refusal.class);
  }
}
