package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.sfmirror.config.Times;
import io.sfmirror.text.Hashes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * The stored form of a checkpoint, which later releases must read. Jackson stores only the
 * components that have a {@link JsonProperty}, under that name, and an enum's constants under their
 * own. A value that is null, empty, false or 0 is left out, unless it is required.
 */
public record CheckpointCodec(List<CheckpointSection.Type> sectionTypes) {
  private static final ObjectMapper JSON = mapper();
  // A section with nothing to say is left out. This mark tells that from an older checkpoint, which
  // may have the same facts in another place.
  private static final String HAS_SECTIONS = "sections";

  private static ObjectMapper mapper() {
    SimpleModule values = new SimpleModule();
    asText(values, Instant.class, Instant::parse);
    asText(values, Duration.class, Duration::parse);
    asText(values, ZoneId.class, Times::zone);
    asText(values, Watermark.class, Watermark::parse);
    values.addSerializer(Set.class, new SortingSerializer());
    ObjectMapper mapper =
        new ObjectMapper()
            .registerModule(values)
            .setVisibility(PropertyAccessor.ALL, JsonAutoDetect.Visibility.NONE)
            .setAnnotationIntrospector(new RequiredIsAlwaysWritten())
            .setDefaultPropertyInclusion(
                JsonInclude.Value.construct(
                    JsonInclude.Include.NON_DEFAULT, JsonInclude.Include.ALWAYS))
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .configure(JsonNodeFeature.READ_NULL_PROPERTIES, false);
    JsonSetter.Value nullAsEmpty = JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY);
    mapper.configOverride(Map.class).setSetterInfo(nullAsEmpty);
    mapper.configOverride(Set.class).setSetterInfo(nullAsEmpty);
    return mapper;
  }

  private static <T> void asText(SimpleModule module, Class<T> type, Function<String, T> parser) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<>() {
          @Override
          public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
            return parser.apply(json.getText());
          }
        });
  }

  /** Equal checkpoints must have equal texts, as a database without locks compares those. */
  private static final class SortingSerializer extends JsonSerializer<Object> {
    @Override
    public void serialize(Object set, JsonGenerator json, SerializerProvider provider)
        throws IOException {
      provider.defaultSerializeValue(((Set<?>) set).stream().sorted().toList(), json);
    }

    @Override
    public boolean isEmpty(SerializerProvider provider, Object set) {
      return ((Set<?>) set).isEmpty();
    }
  }

  private static final class RequiredIsAlwaysWritten extends JacksonAnnotationIntrospector {
    @Override
    public JsonInclude.Value findPropertyInclusion(Annotated member) {
      return member.hasAnnotation(JsonProperty.class)
              && member.getAnnotation(JsonProperty.class).required()
          ? JsonInclude.Value.construct(JsonInclude.Include.ALWAYS, JsonInclude.Include.ALWAYS)
          : super.findPropertyInclusion(member);
    }
  }

  public static String write(Checkpoint checkpoint) {
    ObjectNode json = JSON.valueToTree(checkpoint);
    if (!checkpoint.upkeep().isPending()) {
      json.remove("upkeep");
    }
    if (!checkpoint.tableState().mayHaveFlaggedRows()) {
      json.withObjectProperty("table").remove("flagSetIn");
    }
    if (json.path("table").isEmpty()) {
      json.remove("table");
    }
    return json.put(HAS_SECTIONS, true).toString();
  }

  /**
   * Throws IllegalArgumentException if a part is missing or malformed. Unknown names are passed
   * over.
   */
  public Checkpoint read(String text) {
    try {
      if (!(JSON.readTree(text) instanceof ObjectNode json)) {
        throw new IllegalArgumentException("it is no JSON object");
      }
      upgrade(json);
      if (!json.has(HAS_SECTIONS)) {
        sectionTypes.forEach(type -> type.upgrade().accept(json));
      }
      return withSections(JSON.treeToValue(json, Checkpoint.class), json);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /**
   * Earlier releases marked a pending reconcile by "reconcilePending", and held deletes only by the
   * words of a failure.
   */
  private static void upgrade(ObjectNode json) {
    if (json.path("reconcilePending").asBoolean() && !json.has("upkeep")) {
      json.set("upkeep", JSON.valueToTree(Upkeep.NONE.withWaiting(Set.of(Upkeep.Kind.RECONCILE))));
    }
    if (json.at("/upkeep/failure/message")
        .asText()
        .contains("rows have vanished from Salesforce")) {
      json.withObject("/upkeep/failure").put("awaitsProblem", true);
    }
  }

  private Checkpoint withSections(Checkpoint read, JsonNode json) throws JsonProcessingException {
    Checkpoint checkpoint = read.with(read.tableState().with(sectionsIn(json.path("table"))));
    Checkpoint.Position position = read.position();
    Checkpoint.Loading loading = read.loading();
    return checkpoint.withProgress(
        position == null ? null : position.with(sectionsIn(json.path("position"))),
        loading == null
            ? null
            : loading.with(loading.position().with(sectionsIn(json.at("/loading/position")))));
  }

  private Sections sectionsIn(JsonNode part) throws JsonProcessingException {
    Sections sections = Sections.NONE;
    for (CheckpointSection.Type type : sectionTypes) {
      JsonNode stored = part.get(Sections.nameOf(type.record()));
      if (stored != null) {
        sections = sections.with(JSON.treeToValue(stored, type.record()));
      }
    }
    return sections;
  }

  /**
   * The hash by which an interrupted load is recognized. If its text changed, such a load would
   * start over.
   */
  public static String fingerprint(String orgId, String soql, Checkpoint.Scope scope) {
    return Hashes.hex(
        orgId.substring(0, 15)
            + soql
            + "Scope[where=%s, watermark=%s, deletes=%s, watermarkField=%s, startDate=%s]"
                .formatted(
                    scope.where(),
                    scope.watermark().name(),
                    scope.deletes().name(),
                    scope.watermarkField(),
                    scope.startDate()));
  }
}
