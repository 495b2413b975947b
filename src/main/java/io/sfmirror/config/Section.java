package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.text.Suggestions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * One YAML mapping with a fixed set of keys. A bad value is noted as a problem and reads as absent.
 */
final class Section {
  private static final String SECRET_WORD = "(password|secret|token|hashKey|secretAccessKey)";
  private static final String SECRET_KEY = "(?i).*" + SECRET_WORD;

  private final YamlFile file;
  private final Node node;
  private final Map<String, Node> values = new HashMap<>();
  private boolean hasUnknownKeys;
  private String lastKey = "";

  Section(YamlFile file, Node node, String title, List<String> keys) {
    this.file = file;
    this.node = node;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(entry -> add(entry, title, keys));
    } else if (!isBlank(node)) {
      hasUnknownKeys = true;
      problem(title + " must hold 'key: value' lines, with a space after the colon.");
    }
  }

  private void add(NodeTuple entry, String title, List<String> keys) {
    String typed =
        entry.getKeyNode() instanceof ScalarNode scalar ? scalar.getValue().strip() : "?";
    String key = keys.stream().filter(typed::equalsIgnoreCase).findFirst().orElse(null);
    boolean afterSecret =
        lastKey.matches(SECRET_KEY)
            && node instanceof MappingNode mapping
            && mapping.getFlowStyle() == FlowStyle.FLOW;
    lastKey = requireNonNullElse(key, lastKey);
    if (key == null && afterSecret && isBlank(entry.getValueNode())) {
      hasUnknownKeys = true;
      file.problem(
          entry.getKeyNode(),
          "this looks like the rest of " + lastKey + ". Put a value with a comma in quotes.");
      return;
    }
    if (key != null
        && key.matches(SECRET_KEY)
        && entry.getValueNode() instanceof ScalarNode value
        && value.isPlain()
        && value.getAnchor().isPresent()) {
      file.problem(entry.getValueNode(), "a value that starts with & must be in quotes.");
    }
    if (key == null) {
      hasUnknownKeys = true;
      // Without a space after the colon, the value is part of the key, and may be a password.
      String shown = typed.replaceFirst("(?s)[:=].*", "");
      String hint = Suggestions.didYouMean(shown, keys);
      file.problem(
          entry.getKeyNode(),
          "unknown key '"
              + shown
              + "' in "
              + title
              + "."
              + (hint.isEmpty() ? " The keys are: " + String.join(", ", keys) + "." : hint));
      return;
    }
    Node earlier = values.put(key, entry.getValueNode());
    if (earlier != null) {
      file.problem(
          entry.getKeyNode(),
          "the key '"
              + key
              + "' appears twice (see line "
              + YamlFile.line(earlier)
              + "). Keep one.");
    }
  }

  private static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && Set.of("", "~", "null").contains(scalar.getValue());
  }

  /** Whether the key is there with a value, be it a valid one or not. */
  boolean has(String key) {
    return values.get(key) instanceof ScalarNode scalar
        ? !"".equals(file.text(scalar))
        : values.containsKey(key);
  }

  /** Whether the value is an explicit empty string, as opposed to absent. */
  boolean isEmptyText(String key) {
    return values.get(key) instanceof ScalarNode scalar && !isBlank(scalar) && !has(key);
  }

  Section section(String key, List<String> keys) {
    Node value = values.get(key);
    Node empty =
        new MappingNode(
            node.getTag(),
            true,
            List.of(),
            FlowStyle.BLOCK,
            node.getStartMark(),
            node.getEndMark());
    return new Section(file, requireNonNullElse(value, empty), key, keys);
  }

  /** The value exactly as written, for passwords. */
  @Nullable String verbatim(String key) {
    Node value = values.get(key);
    if (value instanceof ScalarNode scalar) {
      String text = file.text(scalar);
      return text == null || text.isEmpty() ? null : text;
    }
    if (value != null) {
      file.problem(
          value, key + " takes a single value. Put it in quotes if it starts with [ or {.");
    }
    return null;
  }

  @Nullable String text(String key) {
    Node value = values.get(key);
    String text = value == null || isBlank(value) ? null : verbatim(key);
    return text == null || text.isBlank() ? null : text.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
  }

  /** Parses the value; the parser's IllegalArgumentException says what to write instead. */
  <T> @Nullable T parsed(String key, Function<String, ? extends @Nullable T> parser) {
    String text = text(key);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      // An over-indented line becomes part of the value above it.
      boolean secret =
          text != null && text.matches("(?is).*(" + SECRET_WORD + "\\s*[:=]|://.*@).*");
      problem(
          key,
          key
              + (secret ? " is not valid: " : " cannot be '" + text + "': ")
              + e.getMessage()
              + ".");
      return null;
    }
  }

  <T> T parsed(String key, Function<String, T> parser, T fallback) {
    return requireNonNullElse(parsed(key, parser), fallback);
  }

  int number(String key, int least, int most, int fallback) {
    return parsed(
        key,
        text -> {
          int number = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
          if (number < least || number > most) {
            throw new IllegalArgumentException(
                "write a whole number from " + least + " to " + most);
          }
          return number;
        },
        fallback);
  }

  boolean flag(String key, boolean fallback) {
    return parsed(
        key,
        text -> {
          if (!text.matches("(?i)true|false|yes|no|on|off")) {
            throw new IllegalArgumentException("write true or false");
          }
          return text.matches("(?i)true|yes|on");
        },
        fallback);
  }

  <E extends Enum<E>> E choice(String key, E fallback) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E choice : fallback.getDeclaringClass().getEnumConstants()) {
      choices.put(spelling(choice.name()), choice);
    }
    return parsed(
        key,
        text -> {
          E choice = choices.get(spelling(text));
          if (choice == null) {
            throw new IllegalArgumentException(
                "choose one of " + String.join(", ", choices.keySet()));
          }
          return choice;
        },
        fallback);
  }

  private static String spelling(String choice) {
    return choice.toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Nullable Path path(String key) {
    return parsed(key, file::resolve);
  }

  /** The items of a list, or the single value that stands in for one. */
  List<Node> items(String key) {
    Node value = values.get(key);
    if (value == null) {
      return List.of();
    }
    List<Node> items = value instanceof SequenceNode list ? list.getValue() : List.of(value);
    return items.stream().filter(item -> !isBlank(item)).toList();
  }

  /** A list of names, or one string of them. */
  List<NamePattern> names(String key) {
    return list(key, NamePattern::new);
  }

  List<NamePattern> names(Node item) {
    return list(item, NamePattern::new);
  }

  /**
   * As {@link #names}, for items of any form. The parser throws as that of {@link #parsed} does.
   */
  <T> List<T> list(String key, Function<String, T> parser) {
    return items(key).stream().flatMap(item -> list(item, parser).stream()).toList();
  }

  private <T> List<T> list(Node item, Function<String, T> parser) {
    if (!(item instanceof ScalarNode scalar)) {
      file.problem(item, "expected a name here. Put one that has a colon in quotes.");
      return List.of();
    }
    String text = requireNonNullElse(file.text(scalar), "");
    // YAML joins names on lines of their own with spaces.
    boolean folded =
        scalar.isPlain()
            && scalar.getEndMark().map(mark -> mark.getLine() + 1).orElse(0)
                > YamlFile.line(scalar);
    // An over-indented line becomes part of the value above it.
    if (text.matches("(?is).*hashKey\\s*[:=].*")) {
      file.problem(
          item, "hashKey is part of this list. Give it a line of its own, indented like 'hash'.");
      return List.of();
    }
    try {
      return NameLists.split(folded ? text.replace(' ', ',') : text).stream().map(parser).toList();
    } catch (IllegalArgumentException e) {
      file.problem(item, e.getMessage() + ".");
      return List.of();
    }
  }

  /** Notes a missing key, unless a mistyped one that was already reported may explain it. */
  void missing(String message) {
    if (!hasUnknownKeys) {
      problem(message);
    }
  }

  void problem(String message) {
    file.problem(node, message);
  }

  void problem(String key, String message) {
    file.problem(values.getOrDefault(key, node), message);
  }
}
