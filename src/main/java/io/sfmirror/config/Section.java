package io.sfmirror.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.text.Suggestions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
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
public final class Section {
  private static final String SECRET_WORD = "(password|secret|token|hashKey|secretAccessKey)";
  private static final String SECRET_KEY = "(?i).*" + SECRET_WORD;

  private final YamlFile file;
  private final Node node;
  private final @Nullable Section defaults;
  private final Map<String, Node> values = new LinkedHashMap<>();
  private boolean hasUnknownKeys;
  private String lastKey = "";

  Section(YamlFile file, Node node, String title, Keys keys, @Nullable Section defaults) {
    this.file = file;
    this.node = node;
    this.defaults = defaults;
    if (node instanceof MappingNode mapping) {
      List<String> names = keys.names();
      mapping.getValue().forEach(entry -> add(entry, title, names));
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
      // Without a space after the colon, YAML takes the value for a part of the key. It is cut off,
      // as it may be a password.
      String shown = typed.replaceFirst("(?s)[:=].*", "");
      String hint = Suggestions.didYouMean(shown, keys);
      String help = hint.isEmpty() ? " The keys are: " + String.join(", ", keys) + "." : hint;
      file.problem(entry.getKeyNode(), "unknown key '" + shown + "' in " + title + "." + help);
      return;
    }
    Node earlier = values.put(key, entry.getValueNode());
    if (earlier != null) {
      file.problem(
          entry.getKeyNode(),
          "the key '%s' appears twice (see line %s). Keep one."
              .formatted(key, YamlFile.line(earlier)));
    }
  }

  private static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && Set.of("", "~", "null").contains(scalar.getValue());
  }

  /** The value of a key that has a default, or is a list. */
  public <T> T get(Key<T> key) {
    return requireNonNull(find(key), key.name());
  }

  /** Null if the key is absent and has no default, or is turned off. */
  public <T> @Nullable T find(Key<T> key) {
    return key.reader().read(this, key);
  }

  private @Nullable Node value(Key<?> key) {
    return defaults == null || hasOwn(key) ? values.get(key.name()) : defaults.value(key);
  }

  /** Whether the key has a value here or in the defaults, be it a valid one or not. */
  public boolean has(Key<?> key) {
    return isSet(value(key));
  }

  boolean hasOwn(Key<?> key) {
    return isSet(values.get(key.name()));
  }

  private boolean isSet(@Nullable Node value) {
    return value instanceof ScalarNode scalar ? !"".equals(file.text(scalar)) : value != null;
  }

  boolean isEmpty() {
    return values.values().stream().noneMatch(this::isSet);
  }

  SetIn setIn(Key<?> key) {
    if (text(key) == null) {
      return SetIn.NOWHERE;
    }
    return defaults != null && hasOwn(key) ? SetIn.OWN_ENTRY : SetIn.DEFAULTS;
  }

  /** Whether the value is a word such as "off" or "never". */
  public boolean isOff(Key<?> key) {
    return Keys.isOff(requireNonNullElse(text(key), ""));
  }

  /** Reports a key such as keepHistory on an object for which history is not set. */
  public void requireSwitch(Key<Boolean> feature, Key<?>... tuning) {
    boolean lacksSwitch = defaults != null && !has(feature);
    Stream.of(tuning)
        .filter(key -> lacksSwitch && hasOwn(key))
        .forEach(
            key -> problem(key, key + " does nothing by itself. Add '" + feature + ": true'."));
  }

  Section section(String name, Keys keys) {
    Node empty =
        new MappingNode(
            node.getTag(),
            true,
            List.of(),
            FlowStyle.BLOCK,
            node.getStartMark(),
            node.getEndMark());
    return new Section(file, values.getOrDefault(name, empty), name, keys, null);
  }

  /** A section that takes from this one the keys that it lacks. */
  Section overriddenBy(Node mapping, String title, Keys keys) {
    return new Section(file, mapping, title, keys, this);
  }

  /** Whether the value is an explicit empty string, as opposed to absent. */
  boolean isEmptyText(Key<?> key) {
    return value(key) instanceof ScalarNode scalar && !isBlank(scalar) && !has(key);
  }

  /** The value exactly as written, for passwords. */
  @Nullable String verbatim(Key<?> key) {
    Node value = value(key);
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

  /** The value without the spaces around it, and with no check or default. Null if it is blank. */
  public @Nullable String text(Key<?> key) {
    Node value = value(key);
    String text = value == null || isBlank(value) ? null : verbatim(key);
    return text == null || text.isBlank() ? null : text.replaceAll("^[\\h\\v]+|[\\h\\v]+$", "");
  }

  /** Parses the value; the parser's IllegalArgumentException says what to write instead. */
  public <T> @Nullable T parsed(Key<?> key, Function<String, ? extends @Nullable T> parser) {
    String text = text(key);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      // An over-indented line becomes part of the value above it.
      boolean secret =
          text != null && text.matches("(?is).*(" + SECRET_WORD + "\\s*[:=]|://.*@).*");
      String what = secret ? " is not valid: " : " cannot be '" + text + "': ";
      problem(key, key + what + e.getMessage() + ".");
      return null;
    }
  }

  /** A duration, the fallback if the key is absent, or null if it is off. */
  @Nullable Duration interval(Key<?> key, @Nullable Duration fallback) {
    if (text(key) == null) {
      return fallback;
    }
    return isOff(key) ? null : parsed(key, Times::duration);
  }

  @Nullable Path path(Key<?> key) {
    return parsed(key, file::resolve);
  }

  /** Paths are relative to the config file. */
  public Path resolve(String path) {
    return file.resolve(path);
  }

  /** The config file's path with this added to its name. */
  Path besideConfigFile(String suffix) {
    return file.resolve(file.name() + suffix);
  }

  /** The items of a list, or the single value that stands in for one. */
  List<Node> items(Key<?> key) {
    Node value = value(key);
    if (value == null) {
      return List.of();
    }
    List<Node> items = value instanceof SequenceNode list ? list.getValue() : List.of(value);
    return items.stream().filter(item -> !isBlank(item)).toList();
  }

  /**
   * The items of a list, or of one text with commas. The parser throws as that of {@link #parsed}
   * does.
   */
  <T> List<T> list(Key<?> key, Function<String, T> parser) {
    return items(key).stream().flatMap(item -> list(item, parser).stream()).toList();
  }

  <T> List<T> list(Node item, Function<String, T> parser) {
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
  public void missing(String message) {
    if (!hasUnknownKeys) {
      problem(message);
    }
  }

  void problem(String message) {
    file.problem(node, message);
  }

  public void problem(Key<?> key, String message) {
    file.problem(requireNonNullElse(value(key), node), message);
  }

  /** The message names its own file and line. */
  void problemInOtherFile(String message) {
    file.problem(message);
  }
}
