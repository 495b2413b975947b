package io.sfmirror.database;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.sfmirror.model.Watermark;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The JSON that is kept in columns. */
final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setDefaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .registerModule(asText(Instant.class, Instant::parse))
          .registerModule(asText(Watermark.class, Watermark::parse));

  private Json() {}

  private static <T> SimpleModule asText(Class<T> type, Function<String, T> parse) {
    return new SimpleModule(type.getName())
        .addSerializer(type, ToStringSerializer.instance)
        .addDeserializer(
            type,
            new JsonDeserializer<T>() {
              @Override
              public T deserialize(JsonParser parser, DeserializationContext context)
                  throws IOException {
                return parse.apply(parser.getText());
              }
            });
  }

  static String text(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  static <T> T read(String text, Class<T> type) throws JsonProcessingException {
    return MAPPER.readValue(text, type);
  }

  /** An {@code _exact} value; anything unreadable counts as empty, and gets overwritten. */
  static Map<String, String> map(@Nullable String text) {
    try {
      return text == null
          ? new HashMap<>()
          : MAPPER.readValue(text, new TypeReference<HashMap<String, String>>() {});
    } catch (JsonProcessingException e) {
      return new HashMap<>();
    }
  }
}
