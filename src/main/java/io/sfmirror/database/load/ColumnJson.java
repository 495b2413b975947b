package io.sfmirror.database.load;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON that is kept in columns. */
public final class ColumnJson {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private ColumnJson() {}

  static String text(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The JSON object without these keys, or null if that leaves nothing. */
  public static @Nullable String without(List<String> keys, @Nullable String text) {
    Map<String, String> entries = map(text);
    entries.keySet().removeIf(key -> keys.stream().anyMatch(key::equalsIgnoreCase));
    return entries.isEmpty() ? null : text(entries);
  }

  /**
   * An {@code _exact} value or a reject's values; anything unreadable counts as empty, and gets
   * overwritten.
   */
  public static Map<String, String> map(@Nullable String text) {
    try {
      return text == null
          ? new HashMap<>()
          : MAPPER.readValue(text, new TypeReference<LinkedHashMap<String, String>>() {});
    } catch (JsonProcessingException e) {
      return new HashMap<>();
    }
  }
}
