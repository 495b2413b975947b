package io.sfmirror.support;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads what export writes, without any of sfmirror's code. */
public final class Csv {
  private static final Pattern CELL = Pattern.compile("\\G(?:\"((?:[^\"]|\"\")*)\")?(,|\r\n)");

  private Csv() {}

  /** By Id, each record's cells by the header's names. */
  public static Map<String, Map<String, String>> records(String text) {
    List<List<String>> lines = new ArrayList<>();
    List<String> line = new ArrayList<>();
    Matcher cell = CELL.matcher(text);
    int end = 0;
    while (cell.find()) {
      line.add(requireNonNullElse(cell.group(1), "").replace("\"\"", "\""));
      if (!cell.group(2).equals(",")) {
        lines.add(line);
        line = new ArrayList<>();
      }
      end = cell.end();
    }
    assertThat(text.substring(end)).as("what is no CSV").isEmpty();
    Map<String, Map<String, String>> records = new LinkedHashMap<>();
    for (List<String> values : lines.subList(1, lines.size())) {
      assertThat(values).hasSameSizeAs(lines.get(0));
      Map<String, String> cells = new LinkedHashMap<>();
      IntStream.range(0, values.size()).forEach(i -> cells.put(lines.get(0).get(i), values.get(i)));
      assertThat(records.put(cells.get("Id"), cells)).as("a second line for one Id").isNull();
    }
    return records;
  }
}
