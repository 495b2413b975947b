package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secrets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * A parsed config file, and the problems found in it so far. Values stay the text that was typed,
 * so {@code 012345} and {@code no} never turn into a number or a boolean.
 *
 * <p>That is why it is read as a tree. Data binding would also lose the line numbers.
 */
final class YamlFile {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
  private static final Pattern REFERENCE = Pattern.compile("(?s)([A-Za-z_]\\w*)(?::-(.*))?");
  private static final Pattern FILE_REFERENCE = Pattern.compile("(?s)file:\\s*(.+?)(?::-(.*))?");
  private static final Pattern TAB_INDENT = Pattern.compile("^ *\\t\\s*[^\\s#]");

  private final Path path;
  private final String source;
  private final Map<String, String> environment;
  private final Secrets secrets;
  // Each is read once, as it may be a pipe.
  private final Map<Path, String> secretFiles = new HashMap<>();
  private final Set<String> problems = new LinkedHashSet<>();

  YamlFile(Path path, String source, Map<String, String> environment, Secrets secrets) {
    this.path = path;
    this.source = source;
    this.environment = environment;
    this.secrets = secrets;
  }

  Node parse() {
    // Pasting from a web page brings no-break spaces into the indentation and after keys.
    String text =
        Pattern.compile("(?m)^[ \\u00A0]+|\\h+$|(?<=^[\\h-]{0,20}\\w{1,30}:)\\u00A0")
            .matcher(source)
            .replaceAll(match -> " ".repeat(match.group().length()));
    try {
      return new Compose(LoadSettings.builder().build())
          .composeString(text.replaceFirst("\\n---\\s*\\z", "\n"))
          .orElseThrow(
              () -> Failure.usage(path + " is empty.", "Start from sample-config/minimal.yaml."));
    } catch (MarkedYamlEngineException e) {
      // The parser's full message quotes the line, which may hold a password.
      // An open quote is noticed only at the end of the file.
      int line =
          (String.valueOf(e.getContext()).contains("quoted scalar")
                  ? e.getContextMark()
                  : e.getProblemMark())
              .map(Mark::getLine)
              .orElse(0);
      String faulty = text.lines().skip(line).findFirst().orElse("");
      throw Failure.usage(
          List.of(path + ":" + (line + 1) + ": " + explain(faulty, e.getProblem())));
    } catch (YamlEngineException | StackOverflowError e) {
      throw Failure.usage(
          path + " is not usable YAML: it has control characters, or too many aliases or levels.",
          "Check that it is the right file.");
    }
  }

  private static String explain(String source, String problem) {
    if (TAB_INDENT.matcher(source).find() || problem.contains("TAB")) {
      return "YAML does not allow a tab here. Use spaces.";
    }
    if (problem.contains("alias") || source.matches(".*[-:,\\[]\\s*\\*.*")) {
      return "a value that starts with * must be in quotes, as in \"*__c\".";
    }
    String reason =
        source.matches("(?i).*(password|secret|token|hashKey).*") ? "" : " (" + problem + ")";
    return "this is not valid YAML"
        + reason
        + ". Check the indentation, and put values with"
        + " special characters in quotes.";
  }

  /** The scalar's text with variables expanded, or null if a problem was noted. */
  @Nullable String text(ScalarNode node) {
    if (node.getTag().getValue().startsWith("!") && !node.getTag().equals(Tag.ENV_TAG)) {
      problem(node, "a value that starts with ! must be in quotes.");
      return null;
    }
    if (node.getAnchor().isPresent() && node.getValue().isEmpty()) {
      problem(node, "a value that starts with & must be in quotes.");
      return null;
    }
    // Expanding after parsing keeps punctuation in a password from altering the file's structure.
    Matcher variable = VARIABLE.matcher(node.getValue());
    StringBuilder text = new StringBuilder();
    boolean complete = true;
    while (variable.find()) {
      String value = variable.group(1) == null ? "${" : lookUp(node, variable);
      complete &= value != null;
      variable.appendReplacement(text, Matcher.quoteReplacement(requireNonNullElse(value, "")));
    }
    return complete ? variable.appendTail(text).toString() : null;
  }

  private @Nullable String lookUp(Node node, Matcher variable) {
    Matcher file = FILE_REFERENCE.matcher(variable.group(1));
    if (!variable.group(2).isEmpty() && file.matches()) {
      return readSecretFile(node, file.group(1), file.group(2));
    }
    Matcher reference = REFERENCE.matcher(variable.group(1));
    if (variable.group(2).isEmpty() || !reference.matches()) {
      problem(
          node,
          "a variable is written ${NAME}, ${NAME:-default} or ${file:PATH}. For a literal ${, write"
              + " $${.");
      return null;
    }
    String name = reference.group(1);
    String value = environment.get(name);
    if (reference.group(2) != null && (value == null || value.isEmpty())) {
      return reference.group(2);
    }
    if (value == null) {
      problem(
          node,
          "the environment variable %s is not set. Set it, or give a default: ${%s:-value}."
              .formatted(name, name));
    }
    return value;
  }

  private @Nullable String readSecretFile(Node node, String name, @Nullable String fallback) {
    try {
      Path file = resolve(name);
      if (fallback != null && Files.notExists(file)) {
        return fallback;
      }
      String value =
          secretFiles.computeIfAbsent(
              file,
              unread ->
                  secrets.add(TextFiles.read(file, "file").replaceFirst("\\n\\z", "")).reveal());
      return value.isEmpty() && fallback != null ? fallback : value;
    } catch (Failure | InvalidPathException e) {
      problem(node, String.valueOf(e.getMessage()));
      return null;
    }
  }

  /** Paths are relative to the config file. */
  Path resolve(String other) {
    return path.toAbsolutePath().resolveSibling(other).normalize();
  }

  String name() {
    return path.getFileName().toString();
  }

  static int line(Node node) {
    return node.getStartMark().map(Mark::getLine).orElse(0) + 1;
  }

  void problem(Node node, String message) {
    problems.add(path + ":" + line(node) + ": " + message);
  }

  void problem(String message) {
    problems.add(message);
  }

  Set<String> problems() {
    return problems;
  }
}
