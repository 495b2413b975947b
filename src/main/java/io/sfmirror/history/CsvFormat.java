package io.sfmirror.history;

import static java.util.stream.Collectors.joining;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How an export spells its values for the program that is to read it. */
public enum CsvFormat {
  /**
   * With Bulk API on, Data Loader clears a field for #N/A, and leaves it alone for an empty cell.
   */
  DATA_LOADER("") {
    private static final String NULL = "#N/A";

    @Override
    String cell(ValueKind kind, String value) {
      // It has no way to write the text #N/A itself, which would clear the field.
      return value.isEmpty() ? NULL : value.equals(NULL) ? "" : value;
    }
  },

  /** Excel takes a file for UTF-8 only if it begins with a byte order mark. */
  SPREADSHEET("\uFEFF") {
    @Override
    String cell(ValueKind kind, String value) {
      return kind.isText() && LIKE_A_FORMULA.matcher(value).lookingAt() ? "'" + value : value;
    }
  };

  // Some programs also take the full-width signs, and skip blanks before them.
  private static final Pattern LIKE_A_FORMULA = Pattern.compile("[\\t\\r]|\\s*[-=+@＝＋－＠]");

  private final String start;

  CsvFormat(String start) {
    this.start = start;
  }

  /** For a value that is known. An empty one stands for null. */
  abstract String cell(ValueKind kind, String value);

  String header(List<FieldDescription> fields) {
    return start + line(fields.stream().map(FieldDescription::name));
  }

  /** A value that is null here is unknown or protected, and its cell stays blank. */
  String row(List<FieldDescription> fields, List<@Nullable String> values) {
    return line(
        IntStream.range(0, fields.size())
            .mapToObj(
                i -> {
                  String value = values.get(i);
                  return value == null ? "" : cell(fields.get(i).kind(), value);
                }));
  }

  /** Every value is quoted, as some readers also split at tabs or semicolons. */
  private static String line(Stream<String> cells) {
    return cells
        .map(cell -> cell.isEmpty() ? "" : '"' + cell.replace("\"", "\"\"") + '"')
        .collect(joining(",", "", "\r\n"));
  }
}
