package io.sfmirror.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;

/** Aligned columns for people, within 80 characters. No value is ever cut short. */
final class TextTable {
  static final int WIDTH = 80;
  private static final String GAP = "  ";
  private static final int NARROWEST_WRAPPED = 20;

  private enum Style {
    TEXT,
    NUMBER,
    TOTAL,
    WRAPPED,
    OPTIONAL
  }

  record Heading(String title, Style style) {}

  private record Row(List<String> cells, List<String> notes) {}

  private final List<Heading> headings;
  private final List<Row> rows = new ArrayList<>();
  private final long[] totals;

  TextTable(List<Heading> headings) {
    this.headings = headings;
    this.totals = new long[headings.size()];
    rows.add(new Row(headings.stream().map(Heading::title).toList(), List.of()));
  }

  static Heading text(String title) {
    return new Heading(title, Style.TEXT);
  }

  /** Aligned to the right. */
  static Heading number(String title) {
    return new Heading(title, Style.NUMBER);
  }

  /** Numbers that are added up in a last row. */
  static Heading total(String title) {
    return new Heading(title, Style.TOTAL);
  }

  /** A last column of words, which go on in the next line. */
  static Heading wrapped(String title) {
    return new Heading(title, Style.WRAPPED);
  }

  /** Left out if the table would be too wide. */
  static Heading optional(String title) {
    return new Heading(title, Style.OPTIONAL);
  }

  /** The notes are lines under the row, for what is too long or too rare to have a column. */
  void add(List<? extends @Nullable Object> cells, List<String> notes) {
    for (int i = 0; i < cells.size(); i++) {
      totals[i] += cells.get(i) instanceof Number number ? number.longValue() : 0;
    }
    rows.add(new Row(cells.stream().map(TextTable::format).toList(), notes));
  }

  private static String format(@Nullable Object cell) {
    return cell instanceof Long number
        ? String.format(Locale.ROOT, "%,d", number)
        : Objects.toString(cell, "-");
  }

  void print(Terminal terminal) {
    List<Row> all = new ArrayList<>(rows);
    if (rows.size() > 2
        && IntStream.range(0, totals.length).anyMatch(i -> style(i) == Style.TOTAL)) {
      all.add(
          new Row(
              IntStream.range(0, totals.length)
                  .mapToObj(
                      i -> i == 0 ? "Total" : style(i) == Style.TOTAL ? format(totals[i]) : "")
                  .toList(),
              List.of()));
    }
    int[] widths = widths(all);
    for (Row row : all) {
      print(row, widths, terminal);
      row.notes.forEach(note -> terminal.println(GAP + wrap(note, GAP.length())));
    }
  }

  private Style style(int column) {
    return headings.get(column).style;
  }

  /**
   * A column that is left out gets 0. If the table is still too wide after that and after wrapping,
   * the widest text columns are narrowed.
   */
  private int[] widths(List<Row> all) {
    int[] widths =
        IntStream.range(0, totals.length)
            .map(i -> all.stream().mapToInt(row -> row.cells.get(i).length()).max().orElse(0))
            .toArray();
    for (int i = widths.length - 1; i > 0 && excess(widths) > 0; i--) {
      if (style(i) == Style.OPTIONAL) {
        widths[i] = 0;
      } else if (style(i) == Style.WRAPPED) {
        widths[i] = Math.min(widths[i], Math.max(NARROWEST_WRAPPED, widths[i] - excess(widths)));
      }
    }
    while (excess(widths) > 0) {
      Optional<Integer> widest =
          IntStream.range(0, widths.length)
              .filter(i -> style(i) == Style.TEXT && widths[i] > headings.get(i).title.length())
              .boxed()
              .max(Comparator.comparingInt(i -> widths[i]));
      if (widest.isEmpty()) {
        break;
      }
      widths[widest.get()]--;
    }
    return widths;
  }

  private static int excess(int[] widths) {
    return IntStream.of(widths).filter(width -> width > 0).map(width -> width + GAP.length()).sum()
        - GAP.length()
        - WIDTH;
  }

  /** A name that is wider than its column ends the line, and the row goes on in the next. */
  private void print(Row row, int[] widths, Terminal terminal) {
    StringBuilder line = new StringBuilder();
    int start = 0;
    for (int i = 0; i < widths.length; i++) {
      if (widths[i] == 0) {
        continue;
      }
      String cell = row.cells.get(i);
      int end = start + widths[i] + GAP.length();
      if (style(i) == Style.WRAPPED) {
        line.append(wrap(cell, start));
      } else if (cell.length() <= widths[i]) {
        String padding = " ".repeat(widths[i] - cell.length());
        boolean toTheRight = style(i) == Style.NUMBER || style(i) == Style.TOTAL;
        line.append(toTheRight ? padding + cell : terminal.coloured(cell) + padding).append(GAP);
      } else {
        if (start + cell.length() > WIDTH) {
          line.append('\n').append(" ".repeat(Math.max(0, WIDTH - cell.length())));
        }
        line.append(cell).append('\n').append(" ".repeat(end));
      }
      start = end;
    }
    line.toString()
        .lines()
        .filter(text -> !text.isBlank())
        .forEach(text -> terminal.println(text.stripTrailing()));
  }

  /** For text that starts this far into its line. The further lines are indented to match. */
  static String wrap(String text, int indent) {
    return WordUtils.wrap(text, WIDTH - indent, "\n" + " ".repeat(indent), false);
  }
}
