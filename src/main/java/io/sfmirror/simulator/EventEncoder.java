package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import eventbus.v1.ProducerEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.EncoderFactory;

/** Writes change events in Avro, as Salesforce does, and remembers the schemas that it has used. */
final class EventEncoder {
  private static final String NAMESPACE = "com.sforce.eventbus";
  private static final String NEVER_SENT = "Id|IsDeleted|SystemModstamp";
  private static final Schema STRINGS = SchemaBuilder.array().items().stringType();
  private static final Schema CHANGE_TYPE =
      SchemaBuilder.enumeration("ChangeType")
          .namespace(NAMESPACE)
          .symbols(
              "CREATE UPDATE DELETE UNDELETE GAP_CREATE GAP_UPDATE GAP_DELETE GAP_UNDELETE GAP_OVERFLOW SNAPSHOT"
                  .split(" "));
  private static final Schema HEADER =
      Schema.createRecord(
          "ChangeEventHeader",
          /* doc= */ null,
          NAMESPACE,
          /* isError= */ false,
          List.of(
              field("entityName", Schema.Type.STRING),
              new Schema.Field("recordIds", STRINGS),
              new Schema.Field("changeType", CHANGE_TYPE),
              field("changeOrigin", Schema.Type.STRING),
              field("transactionKey", Schema.Type.STRING),
              field("sequenceNumber", Schema.Type.INT),
              field("commitTimestamp", Schema.Type.LONG),
              field("commitNumber", Schema.Type.LONG),
              field("commitUser", Schema.Type.STRING),
              new Schema.Field("nulledFields", STRINGS),
              new Schema.Field("diffFields", STRINGS),
              new Schema.Field("changedFields", STRINGS)));

  private final Map<String, Schema> byId = new ConcurrentHashMap<>();

  private static Schema.Field field(String name, Schema.Type type) {
    return new Schema.Field(name, Schema.create(type));
  }

  /** The id of the schema for an object with these fields. */
  String schemaId(String object, List<JsonNode> fields) {
    SchemaBuilder.FieldAssembler<Schema> record =
        SchemaBuilder.record(EventBus.eventName(object)).namespace(NAMESPACE).fields();
    record.name(HEADER.getName()).type(HEADER).noDefault();
    for (JsonNode field : sent(fields)) {
      record
          .name(field.path("name").asText())
          .type()
          .optional()
          .type(Schema.create(avroType(field)));
    }
    return add(record.endRecord());
  }

  private static List<JsonNode> sent(List<JsonNode> fields) {
    return fields.stream()
        .filter(field -> !field.path("name").asText().matches(NEVER_SENT))
        .toList();
  }

  private static Schema.Type avroType(JsonNode field) {
    return switch (field.path("type").asText()) {
      case "boolean" -> Schema.Type.BOOLEAN;
      case "double", "currency", "percent" -> Schema.Type.DOUBLE;
      case "date", "datetime" -> Schema.Type.LONG;
      case "int" -> Schema.Type.INT;
      default -> Schema.Type.STRING;
    };
  }

  /** Returns the id, which is a fingerprint of the schema. */
  String add(Schema schema) {
    try {
      String id =
          Base64.getUrlEncoder()
              .withoutPadding()
              .encodeToString(SchemaNormalization.parsingFingerprint("MD5", schema));
      byId.putIfAbsent(id, schema);
      return id;
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  Optional<Schema> schema(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  ProducerEvent encode(ChangeEvent event) {
    String schemaId = schemaId(event.object(), event.fields());
    GenericRecord record = new GenericData.Record(requireNonNull(byId.get(schemaId)));
    record.put(HEADER.getName(), header(event));
    for (JsonNode field : sent(event.fields())) {
      String name = field.path("name").asText();
      String text = event.values().getOrDefault(name, "");
      record.put(name, text.isEmpty() ? null : value(field, text));
    }
    ByteString.Output payload = ByteString.newOutput();
    try {
      new GenericDatumWriter<GenericRecord>(record.getSchema())
          .write(record, EncoderFactory.get().directBinaryEncoder(payload, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ProducerEvent.newBuilder()
        .setId(UUID.randomUUID().toString())
        .setSchemaId(schemaId)
        .setPayload(payload.toByteString())
        .build();
  }

  private static GenericRecord header(ChangeEvent event) {
    long committedAt = event.committedAt().truncatedTo(ChronoUnit.SECONDS).toEpochMilli();
    GenericRecord header = new GenericData.Record(HEADER);
    header.put("entityName", event.object());
    header.put("recordIds", event.recordIds());
    header.put("changeType", new GenericData.EnumSymbol(CHANGE_TYPE, event.changeType()));
    header.put("changeOrigin", "");
    header.put("transactionKey", UUID.randomUUID().toString());
    header.put("sequenceNumber", 1);
    header.put("commitTimestamp", committedAt);
    header.put("commitNumber", committedAt);
    header.put("commitUser", Logins.USER_ID);
    header.put("nulledFields", bitmap(event, String::isEmpty));
    header.put("diffFields", List.of());
    header.put("changedFields", bitmap(event, any -> true));
    return header;
  }

  /** The updated fields whose new values pass the test. Bit 0 stands for the header. */
  private static List<String> bitmap(ChangeEvent event, Predicate<String> test) {
    List<JsonNode> fields = sent(event.fields());
    BigInteger bits = BigInteger.ZERO;
    for (int i = 0; i < fields.size(); i++) {
      String value = event.values().get(fields.get(i).path("name").asText());
      if (event.changeType().equals("UPDATE") && value != null && test.test(value)) {
        bits = bits.setBit(i + 1);
      }
    }
    return bits.signum() == 0
        ? List.of()
        : List.of("0x" + bits.toString(16).toUpperCase(Locale.ROOT));
  }

  private static Object value(JsonNode field, String text) {
    return switch (avroType(field)) {
      case BOOLEAN -> Boolean.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case INT -> Integer.valueOf(text);
      case LONG ->
          Long.valueOf(
              (text.contains("T")
                      ? Instant.parse(text)
                      : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant())
                  .toEpochMilli());
      default -> text;
    };
  }
}
