package io.sfmirror.config;

import io.sfmirror.failure.Failure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Lists of names as people type them or spreadsheets export them. */
public final class NameLists {
  private static final Pattern SEPARATOR = Pattern.compile("[,;\\t\\n]");
  private static final Pattern PADDING =
      Pattern.compile("^[\\h\\u200B\"'“”‘’]+|[\\h\\u200B\"'“”‘’]+$");

  private NameLists() {}

  public static List<String> split(String text) {
    return SEPARATOR
        .splitAsStream(text.replaceAll("#.*", ""))
        .map(name -> PADDING.matcher(name).replaceAll(""))
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** Throws IllegalArgumentException for an item that is no name or pattern. */
  public static List<NamePattern> patterns(List<String> lists) {
    return lists.stream().flatMap(list -> split(list).stream()).map(NamePattern::new).toList();
  }

  static List<NamePattern> read(Path file) {
    List<NamePattern> names = new ArrayList<>();
    List<String> lines = TextFiles.read(file, "object list").lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      // Excel's hint about the separator.
      if (i == 0 && lines.get(0).matches("(?i)sep=.?")) {
        continue;
      }
      try {
        names.addAll(patterns(List.of(lines.get(i))));
      } catch (IllegalArgumentException e) {
        throw Failure.usage(
            file + ":" + (i + 1) + ": " + e.getMessage() + ".", "Start comments with #.");
      }
    }
    return names;
  }
}
