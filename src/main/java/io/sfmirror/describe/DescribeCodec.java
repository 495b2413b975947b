package io.sfmirror.describe;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.DateTimeException;
import java.time.Instant;

/**
 * The stored form of a describe. Each field is a list of values without their names, as every run
 * reads those of all objects.
 */
public final class DescribeCodec {
  private static final ObjectMapper JSON = new ObjectMapper();

  private DescribeCodec() {}

  public static String write(StoredDescribe stored) {
    ObjectDescription object = stored.describe();
    ObjectNode json =
        JSON.createObjectNode()
            .put("orgId", stored.caller().orgId())
            .put("user", stored.caller().user())
            .put("apiVersion", stored.caller().apiVersion())
            .put("describedAt", stored.describedAt().toString())
            .put("name", object.name())
            .put("label", object.label())
            .put("hasDeleteLog", object.hasDeleteLog())
            .put("updateable", object.updateable())
            .put("scopingRule", object.mayHaveScopingRule());
    ArrayNode fields = json.putArray("fields");
    for (FieldDescription field : object.fields()) {
      ArrayNode values =
          fields
              .addArray()
              .add(field.name())
              .add(field.label())
              .add(field.type())
              .add(field.length())
              .add(field.filterable())
              .add(field.calculated())
              .add(field.formula())
              .add(field.compound())
              .add(field.blanksAreZero())
              .add(field.writable())
              .add(field.autoNumber());
      if (field.lookup() != null) {
        values.add(field.lookup().relationship());
        ArrayNode parents = values.addArray();
        field.lookup().parents().forEach(parents::add);
      }
    }
    return json.toString();
  }

  /** Throws IllegalArgumentException if a part is missing or malformed. */
  public static StoredDescribe read(String text) {
    try {
      JsonNode json = JSON.readTree(text);
      return new StoredDescribe(
          new ObjectDescription(
              json.required("name").asText(),
              json.required("label").asText(),
              json.required("hasDeleteLog").asBoolean(),
              json.required("updateable").asBoolean(),
              json.required("scopingRule").asBoolean(),
              json.required("fields").valueStream().map(DescribeCodec::field).toList()),
          new Caller(
              json.required("orgId").asText(),
              json.required("user").asText(),
              json.required("apiVersion").asInt()),
          Instant.parse(json.required("describedAt").asText()));
    } catch (JsonProcessingException | DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static FieldDescription field(JsonNode values) {
    return new FieldDescription(
        values.required(0).asText(),
        values.required(1).asText(),
        values.required(2).asText().intern(),
        values.required(3).asInt(),
        values.required(4).asBoolean(),
        values.required(5).asBoolean(),
        values.required(6).textValue(),
        values.required(7).textValue(),
        values.required(8).asBoolean(),
        values.required(9).asBoolean(),
        values.required(10).asBoolean(),
        values.has(11)
            ? new FieldDescription.Lookup(
                values.required(11).asText(),
                values.required(12).valueStream().map(JsonNode::asText).toList())
            : null);
  }
}
