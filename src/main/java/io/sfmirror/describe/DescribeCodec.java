package io.sfmirror.describe;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;

/**
 * The stored form of a describe. Each field is a list of values without their names, as every run
 * reads those of all objects.
 */
public final class DescribeCodec {
  private static final ObjectMapper JSON = new ObjectMapper();

  // Describes without notes were stored under "fields". They fail to read, and so are fetched
  // again.
  private static final String FIELDS = "fieldsWithNotes";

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
    ArrayNode fields = json.putArray(FIELDS);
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
      write(field.notes(), values.addArray());
      if (field.lookup() != null) {
        values.add(field.lookup().relationship());
        ArrayNode parents = values.addArray();
        field.lookup().parents().forEach(parents::add);
      }
    }
    return json.toString();
  }

  /** Most fields have no notes, and get an empty list. */
  private static void write(FieldDescription.Notes notes, ArrayNode json) {
    if (!notes.equals(FieldDescription.Notes.NONE)) {
      json.add(notes.helpText());
      notes.referenceTo().forEach(json.addArray()::add);
      ArrayNode picklist = json.addArray();
      for (FieldDescription.PicklistValue entry : notes.picklist()) {
        picklist.addArray().add(entry.value()).add(entry.label()).add(entry.active());
      }
    }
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
              json.required(FIELDS).valueStream().map(DescribeCodec::field).toList()),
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
        values.has(12)
            ? new FieldDescription.Lookup(values.required(12).asText(), texts(values.required(13)))
            : null,
        notes(values.required(11)),
        /* hashed= */ false);
  }

  private static FieldDescription.Notes notes(JsonNode json) {
    return json.isEmpty()
        ? FieldDescription.Notes.NONE
        : new FieldDescription.Notes(
            json.required(0).textValue(),
            texts(json.required(1)),
            json.required(2).valueStream().map(DescribeCodec::picklistValue).toList());
  }

  private static FieldDescription.PicklistValue picklistValue(JsonNode json) {
    return new FieldDescription.PicklistValue(
        json.required(0).asText(), json.required(1).asText(), json.required(2).asBoolean());
  }

  private static List<String> texts(JsonNode json) {
    return json.valueStream().map(JsonNode::asText).toList();
  }
}
