package io.sfmirror.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Aligned columns for people. A heading that starts with {@code >} aligns its column to the right.
 */
final class TextTable {
  private final List<String> headings;
  private final List<List<String>> rows = new ArrayList<>();

  TextTable(String... headings) {
    this.headings = List.of(headings);
    rows.add(this.headings.stream().map(heading -> heading.replace(">", "")).toList());
  }

  void add(@Nullable Object... cells) {
    rows.add(Arrays.stream(cells).map(TextTable::format).toList());
  }

  private static String format(@Nullable Object cell) {
    return cell instanceof Long number
        ? String.format(Locale.ROOT, "%,d", number)
        : Objects.toString(cell, "-");
  }

  void print(PrintWriter out) {
    int[] widths =
        IntStream.range(0, headings.size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0))
            .toArray();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.append(headings.get(i).startsWith(">") ? padding + row.get(i) : row.get(i) + padding)
            .append("  ");
      }
      out.println(line.toString().stripTrailing());
    }
  }
}
