package io.sfmirror.support;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.RecordIds;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Makes up rows in which every value is as long as its field allows. */
public final class Fill {
  private Fill() {}

  /** What text is made of. An emoji takes four bytes. */
  public enum Text {
    ASCII,
    EMOJI
  }

  /** Text is random, so that it does not compress. */
  public static Map<String, String> longest(OrgObject object, Random random, Text text) {
    Map<String, String> row = new HashMap<>();
    for (JsonNode field : object.fields()) {
      String name = field.path("name").asText();
      if (!name.matches("Id|IsDeleted|SystemModstamp|LastModifiedDate|CreatedDate")) {
        row.put(name, value(field, random, text));
      }
    }
    return row;
  }

  private static String value(JsonNode field, Random random, Text text) {
    int scale = field.path("scale").asInt();
    return switch (field.path("type").asText()) {
      case "address", "location", "base64" -> "";
      case "id", "reference" -> RecordIds.make("005", random.nextInt(1000));
      case "boolean" -> String.valueOf(random.nextBoolean());
      case "int", "long" -> "9".repeat(Math.max(1, field.path("digits").asInt(9)));
      case "double", "currency", "percent" ->
          new BigDecimal("9".repeat(field.path("precision").asInt(18)))
              .movePointLeft(scale)
              .toPlainString();
      case "date" -> "4000-12-31";
      case "datetime" -> "4000-12-31T00:00:00.000Z";
      case "time" -> "23:59:59.999Z";
      default -> {
        int[] characters =
            (text == Text.EMOJI ? random.ints(0x1F400, 0x1F4FF) : random.ints('!', '~'))
                .limit(Math.max(1, field.path("length").asInt(40)))
                .toArray();
        yield new String(characters, 0, characters.length);
      }
    };
  }
}
