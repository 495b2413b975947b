package io.sfmirror.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.command.SchemaModel;
import io.sfmirror.database.state.PublishedField;
import io.sfmirror.text.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

/** Writes a sources file for dbt 1.10.5 or later. */
final class DbtSources {
  private static final String SOURCE = "salesforce";
  private static final Duration WARN_AFTER = Duration.ofHours(2);
  private static final Duration ERROR_AFTER = Duration.ofHours(24);

  private static final Map<String, String> COLUMNS_OF_VERSIONS =
      Map.of(
          "_version_id", "Identifies the version.",
          "_valid_from", "When the version began.",
          "_valid_to", "When it ended; null for the current version.",
          "_end_reason", "Why it ended: changed, deleted or left filter.");

  private DbtSources() {}

  static String of(SchemaModel model) {
    Map<String, Object> source = new LinkedHashMap<>();
    source.put("name", SOURCE);
    source.put("description", "Salesforce objects, kept up to date by sfmirror.");
    source.put("schema", literal(model.schema()));
    source.put("loader", "sfmirror");
    source.put("quoting", map("schema", true, "identifier", true));
    List<Map<String, Object>> tables = new ArrayList<>();
    for (SchemaModel.Table table : model.tables()) {
      tables.add(table(table, model));
      if (table.versions() != null) {
        tables.add(versions(table, table.versions()));
      }
    }
    source.put("tables", tables);
    DumpSettings settings =
        DumpSettings.builder()
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .setSplitLines(false)
            .build();
    return "# Written by: sfmirror schema --format dbt\n"
        + new Dump(settings).dumpToString(map("version", 2, "sources", List.of(source)));
  }

  private static Map<String, Object> table(SchemaModel.Table table, SchemaModel model) {
    String description =
        table.id().objectLabel() + ": the Salesforce object " + table.object().name() + ".";
    Map<String, Object> entry = map("name", table.name(), "description", literal(description));
    if (table.object().settings().enabled()) {
      entry.put("config", freshness(table));
    }
    entry.put(
        "columns",
        table.fields().stream()
            .map(field -> column(field, field.equals(table.id()), model))
            .toList());
    return entry;
  }

  /**
   * An Id repeats here, and a lookup may lead to a record that is gone, so only the version's own
   * key is tested.
   */
  private static Map<String, Object> versions(SchemaModel.Table table, SchemaModel.Copy versions) {
    Map<String, String> descriptions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    descriptions.putAll(COLUMNS_OF_VERSIONS);
    table.fields().forEach(field -> descriptions.put(field.columnName(), description(field)));
    List<Map<String, Object>> columns = new ArrayList<>();
    for (String name : versions.columns()) {
      if (descriptions.containsKey(name)) {
        Map<String, Object> column =
            map("name", name, "quote", true, "description", literal(descriptions.get(name)));
        if (name.equalsIgnoreCase("_version_id")) {
          column.put("data_tests", new ArrayList<>(List.of("unique", "not_null")));
        }
        columns.add(column);
      }
    }
    String description =
        "Every version of each row of "
            + table.name()
            + ". sfmirror_history says from when they are complete.";
    return map("name", versions.name(), "description", literal(description), "columns", columns);
  }

  /**
   * Freshness comes from the run log. The newest stamp in a table that rarely changes would look
   * stale.
   */
  private static Map<String, Object> freshness(SchemaModel.Table table) {
    Duration pause = requireNonNullElse(table.object().settings().every().longest(), Duration.ZERO);
    Map<String, Object> limits =
        map(
            "warn_after",
            hours(WARN_AFTER.plus(pause)),
            "error_after",
            hours(ERROR_AFTER.plus(pause)));
    return map("loaded_at_query", literal(table.lastSyncQuery()), "freshness", limits);
  }

  private static Map<String, Object> hours(Duration time) {
    return map("count", time.plusMinutes(59).toHours(), "period", "hour");
  }

  private static Map<String, Object> column(PublishedField field, boolean isId, SchemaModel model) {
    Map<String, Object> entry =
        map("name", field.columnName(), "quote", true, "description", literal(description(field)));
    List<SchemaModel.Table> parents = model.parentsOf(field);
    if (isId) {
      entry.put("data_tests", new ArrayList<>(List.of("unique", "not_null")));
    } else if (parents.size() == 1 && field.parents().size() == 1) {
      entry.put("data_tests", List.of(relationship(parents.get(0))));
    }
    return entry;
  }

  /**
   * Only a warning: each table commits on its own, so a child can arrive a moment before its
   * parent.
   */
  private static Map<String, Object> relationship(SchemaModel.Table parent) {
    String id = parent.id().columnName();
    String to = "source('" + SOURCE + "', '" + parent.name().replace("'", "\\'") + "')";
    String field = id.equals("id") ? id : "{{ adapter.quote('" + id + "') }}";
    return map(
        "relationships",
        map("arguments", map("to", to, "field", field), "config", map("severity", "warn")));
  }

  private static String description(PublishedField field) {
    return Stream.of(
            field.label() + " (" + field.fieldName() + ", " + field.type() + ").",
            field.helpText(),
            field.parents().isEmpty()
                ? null
                : "Looks up " + Lists.abridged(field.parents(), 5) + ".",
            field.formula() == null ? null : "Formula: " + field.formula(),
            field.hashed() ? "Hashed with HMAC-SHA-256." : null)
        .filter(Objects::nonNull)
        .collect(joining(" "));
  }

  /** dbt runs its strings through Jinja, which would take an admin's {{ or {% for code. */
  private static String literal(String text) {
    return text.replaceAll("\\{(?=[{%#])", "{{ '{' }}").replaceAll("[\\p{Cc}\\u2028\\u2029]+", " ");
  }

  /** Keys and values in turn, which stay in that order. */
  private static Map<String, Object> map(Object... keysAndValues) {
    Map<String, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put((String) keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }
}
