package io.sfmirror.target.jdbc.load;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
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

  /** An {@code _exact} value; anything unreadable counts as empty, and gets overwritten. */
  public static Map<String, String> map(@Nullable String text) {
    try {
      return text == null
          ? new HashMap<>()
          : MAPPER.readValue(text, new TypeReference<HashMap<String, String>>() {});
    } catch (JsonProcessingException e) {
      return new HashMap<>();
    }
  }
}
