package io.sfmirror.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.sfmirror.privacy.PersonalData;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The answers that {@code setup} has so far, and the config that they make. It holds no secret. */
final class ConfigDraft {
  static final String HASH_KEY_FILE = "secrets/hash-key";

  // By key, the values as YAML.
  final Map<String, String> salesforce = new LinkedHashMap<>();
  final Map<String, String> target = new LinkedHashMap<>();
  final List<String> objects = new ArrayList<>();
  final List<String> exclude = new ArrayList<>();
  final List<String> hash = new ArrayList<>();
  List<PersonalData.Finding> unprotected = List.of();
  boolean snakeCase;
  // These objects are apart from the others, so that a question can be answered anew.
  List<String> rates = List.of();
  List<String> fileLinks = List.of();
  List<String> withFiles = List.of();
  List<String> withHistory = List.of();
  String filesPlace = "";

  /** Text that a user typed, as a YAML value that stays that text. */
  static String quoted(String text) {
    return JsonNodeFactory.instance.textNode(text.replace("${", "$${")).toString();
  }

  static String variable(String name) {
    return "${" + name + "}";
  }

  String text() {
    return text(variable("file:" + HASH_KEY_FILE));
  }

  /** For trying it out before the key's file exists. */
  String textWithoutKeyFile() {
    return text("not-the-real-key");
  }

  private String text(String hashKey) {
    return """
    # Written by sfmirror setup. docs/configuration.md explains every key.
    # Secrets come from environment variables and files, so this file can be shared.

    salesforce:
    %s
    target:
    %s  %sidentifierCase: snake # stage_name for StageName; choose before the first sync

    # API names and patterns. 'sfmirror objects' lists what the org has.
    objects:
    %s
    newObjects: create # an object that a pattern comes to match gets its table

    # defaults:
    #   deletes: flag # keep deleted rows, marked in _deleted_at
    #   indexes: lookups # for quicker joins; not on Trino
    %s\
    """
        .formatted(
            keys(salesforce), keys(target), snakeCase ? "" : "# ", objectList(), privacy(hashKey));
  }

  private String objectList() {
    List<String> detailed =
        Stream.concat(withHistory.stream(), withFiles.stream()).distinct().toList();
    List<String> plain =
        Stream.of(objects, rates, fileLinks)
            .flatMap(List::stream)
            .filter(name -> detailed.stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    return items("  - ", plain) + detailed.stream().map(this::entry).collect(joining());
  }

  private String entry(String object) {
    return "  - name: "
        + quoted(object)
        + "\n"
        + (withHistory.contains(object) ? "    history: true\n" : "")
        + (withFiles.contains(object) ? "    blobs: " + quoted(filesPlace) + "\n" : "");
  }

  private String privacy(String hashKey) {
    StringBuilder text = new StringBuilder();
    if (!exclude.isEmpty() || !hash.isEmpty()) {
      text.append("\n# These rules hold for every object. See docs/configuration.md.\nprivacy:\n");
    }
    if (!exclude.isEmpty()) {
      text.append("  exclude: # never read\n").append(items("    - ", exclude));
    }
    if (!hash.isEmpty()) {
      text.append("  hash: # stored as HMAC-SHA-256\n").append(items("    - ", hash));
      text.append("  hashKey: ").append(hashKey).append('\n');
    }
    if (!unprotected.isEmpty()) {
      text.append(
          """

          # These may be personal data, and are copied as they are. To protect them, list them
          # under privacy.exclude or privacy.hash (docs/configuration.md).
          """);
      text.append(items("#   - ", unprotected.stream().map(PersonalData.Finding::rule).toList()));
    }
    return text.toString();
  }

  private static String keys(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> "  " + entry.getKey() + ": " + entry.getValue() + "\n")
        .collect(joining());
  }

  private static String items(String lead, List<String> values) {
    return values.stream().distinct().map(value -> lead + quoted(value) + "\n").collect(joining());
  }
}
