package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One object's describe, rows and delete log. A row maps field names to Salesforce's text. */
public final class OrgObject {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss'.000Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final Duration BIN_LIFE = Duration.ofDays(15);

  /** Ways in which some objects resist a plain query. */
  public enum Quirk {
    NEEDS_FILTER,
    NO_BULK,
    /** Its Bulk jobs stay InProgress. */
    ENDLESS_BULK_JOBS,
    NO_QUERY_MORE,
    NO_STAMP_FILTER,
    EMPTY_IDS,
    /** Every COUNT() ends in an internal error. */
    NO_COUNT,
    /** Deleting a parent clears the lookups to it, and moves no stamp. */
    SILENTLY_CLEARED_LOOKUPS
  }

  private final Org org;
  private final JsonNode describe;
  private final Map<String, JsonNode> fields = new LinkedHashMap<>();
  private final NavigableMap<String, Map<String, String>> rows = new TreeMap<>();
  private final Set<String> hidden = new HashSet<>();
  private final Set<Quirk> quirks = new HashSet<>();
  private final Map<String, Formula> formulas = new LinkedHashMap<>();
  private final Set<String> undeliverable = new HashSet<>();
  private final Set<String> outOfScope = new HashSet<>();
  // By Id and field.
  private final Map<List<String>, FileBody> bodies = new HashMap<>();
  private final DeleteLog log = new DeleteLog();
  private @Nullable Refusal queryRefusal;
  private long created;
  private Instant describeModified;

  OrgObject(Org org, JsonNode describe) {
    this.org = org;
    this.describe = describe;
    this.describeModified = org.now();
    describe.path("fields").forEach(field -> fields.put(key(field.path("name").asText()), field));
  }

  public static String stamp(Instant time) {
    return STAMP.format(time);
  }

  private static String key(String field) {
    return field.toLowerCase(Locale.ROOT);
  }

  public String name() {
    return describe.path("name").asText();
  }

  JsonNode describe() {
    return describe;
  }

  public List<JsonNode> fields() {
    synchronized (org) {
      return List.copyOf(fields.values());
    }
  }

  JsonNode field(String name) {
    JsonNode field = fields.get(key(name));
    if (field == null) {
      throw new Refusal(
          "INVALID_FIELD", "No such column '" + name + "' on entity '" + name() + "'.");
    }
    return field;
  }

  /** Adds a field or changes one. No stamp moves. */
  public void putField(JsonNode field) {
    changeDescribe(() -> fields.put(key(field.path("name").asText()), field));
  }

  JsonNode lookup(String relationship) {
    return fields.values().stream()
        .filter(field -> field.path("relationshipName").asText().equalsIgnoreCase(relationship))
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    "INVALID_FIELD", "Didn't understand relationship '" + relationship + "'"));
  }

  /** Adds or edits a text field that a {@link Formula} computes. */
  public void putFormula(String name, String text) {
    putField(
        Describes.readOnlyField(name + ":string:1300")
            .put("calculated", true)
            .put("calculatedFormula", text));
    locked(() -> formulas.put(name, new Formula(org, text)));
  }

  /** Adds a standard field that shows a parent's value, of which its describe says nothing. */
  public void putFieldOfParent(String name, String path) {
    putField(Describes.readOnlyField(name + ":string:255"));
    locked(() -> formulas.put(name, new Formula(org, path)));
  }

  /** As an admin does: the values and the label stay, and no stamp moves. */
  public void renameField(String name, String newName) {
    changeDescribe(
        () -> {
          ObjectNode renamed = field(name).<ObjectNode>deepCopy().put("name", newName);
          fields.remove(key(name));
          fields.put(key(newName), renamed);
          List.copyOf(rows.values()).stream()
              .filter(row -> row.containsKey(name))
              .forEach(
                  row ->
                      changeSilently(
                          requireNonNull(row.get("Id")),
                          Map.of(name, "", newName, requireNonNull(row.get(name)))));
        });
  }

  /** Its rows keep their Ids. */
  public void rename(String newName) {
    changeDescribe(
        () -> {
          String before = name();
          ((ObjectNode) describe).put("name", newName);
          org.renamed(before, this);
        });
  }

  /** As field-level security does: the values stay, out of sight. */
  public void hideField(String name) {
    changeDescribe(() -> fields.remove(key(name)));
  }

  private void changeDescribe(Runnable change) {
    synchronized (org) {
      change.run();
      describeModified = org.now();
    }
  }

  /** Changes fields without moving the describe's date, as a change of permissions may. */
  public void changeDescribeSilently(Runnable change) {
    synchronized (org) {
      Instant before = describeModified;
      change.run();
      describeModified = before;
    }
  }

  /** HTTP dates have whole seconds. */
  Instant describeModified() {
    return describeModified.truncatedTo(ChronoUnit.SECONDS);
  }

  public OrgObject with(Quirk quirk) {
    locked(() -> quirks.add(quirk));
    return this;
  }

  public void without(Quirk quirk) {
    locked(() -> quirks.remove(quirk));
  }

  /** It stays listed as queryable. */
  public void refuseQueries(String code, String message) {
    locked(() -> queryRefusal = new Refusal(code, message));
  }

  public void allowQueries() {
    locked(() -> queryRefusal = null);
  }

  void requireQueryable() {
    if (!describe.path("queryable").asBoolean()) {
      throw new Refusal(
          "INVALID_TYPE_FOR_OPERATION", "entity type " + name() + " does not support query");
    }
    if (queryRefusal != null) {
      throw queryRefusal;
    }
  }

  /** A row that is not deliverable is counted and announced like any other, and never sent. */
  public void setDeliverable(String id, boolean deliverable) {
    locked(() -> include(undeliverable, id, !deliverable));
  }

  boolean isDeliverable(Map<String, String> row) {
    return !undeliverable.contains(row.get("Id"));
  }

  /** Gives the object a scoping rule, which hides the row from queries that name no scope. */
  public void putOutOfScope(String id) {
    changeDescribe(
        () -> {
          ArrayNode scopes = ((ObjectNode) describe).putArray("supportedScopes");
          scopes.addObject().put("label", "All").put("name", "everything");
          scopes.addObject().put("label", "Filter by scope").put("name", "scopingRule");
          outOfScope.add(id);
        });
  }

  boolean isInScope(Map<String, String> row) {
    return !outOfScope.contains(row.get("Id"));
  }

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** Inserts a row. CreatedDate and LastModifiedDate may be given, as in a back-dated import. */
  public String insert(Map<String, String> values) {
    synchronized (org) {
      String id = RecordIds.make(describe.path("keyPrefix").asText("a00"), created++);
      Map<String, String> row = new HashMap<>(Map.of("Id", id, "IsDeleted", "false"));
      Stream.of("CreatedDate", "LastModifiedDate", "LoginTime")
          .forEach(name -> row.put(name, stamp(org.now())));
      rows.put(id, row);
      change("CREATE", id, values);
      return id;
    }
  }

  /** A user's edit. An empty string clears a field, as Salesforce stores none. */
  public void update(String id, Map<String, String> values) {
    Map<String, String> changes = new HashMap<>(values);
    changes.put("LastModifiedDate", stamp(org.now()));
    change("UPDATE", id, changes);
  }

  /** A user's edit that sets a base64 field, along with the fields that describe its contents. */
  public void putBody(String id, String field, FileBody body, Map<String, String> values) {
    synchronized (org) {
      bodies.put(List.of(id, key(field)), body);
      update(id, values);
    }
  }

  /** Null if there is none, or if the record is hidden or in the recycle bin. */
  @Nullable FileBody body(String id, String field) {
    Map<String, String> row = row(id);
    return row == null || isDeleted(row) || !fields.containsKey(key(field))
        ? null
        : bodies.get(List.of(id, key(field)));
  }

  /** A change by the system, which moves SystemModstamp alone. */
  public void touch(String id, Map<String, String> values) {
    change("UPDATE", id, values);
  }

  /** Moves SystemModstamp, and fires a change event of this type unless nothing else changes. */
  private void change(String type, String id, Map<String, String> values) {
    synchronized (org) {
      Map<String, String> changes = new HashMap<>(values);
      changes.put("SystemModstamp", stamp(org.now()));
      changeSilently(id, changes);
      switch (type) {
        case "CREATE", "UNDELETE" ->
            org.events().changed(this, type, id, requireNonNull(rows.get(id)));
        case "DELETE" -> org.events().changed(this, type, id, Map.of());
        default -> {
          if (!values.isEmpty()) {
            org.events().changed(this, type, id, Map.copyOf(values));
          }
        }
      }
    }
  }

  /** A change that moves no stamp and fires no event, as when a formula's inputs change. */
  public void changeSilently(String id, Map<String, String> values) {
    synchronized (org) {
      // Rows are replaced and never changed, so a Bulk job can hold on to what it read.
      Map<String, String> row = new HashMap<>(requireNonNull(rows.get(id), id));
      row.putAll(values);
      row.values().removeIf(String::isEmpty);
      rows.put(id, Collections.unmodifiableMap(row));
    }
  }

  /** Moves the row to the recycle bin, if the object has one. */
  public void delete(String id) {
    synchronized (org) {
      if (fields.containsKey("isdeleted") && describe.path("undeletable").asBoolean(true)) {
        change("DELETE", id, Map.of("IsDeleted", "true", "LastModifiedDate", stamp(org.now())));
        log.add(id, org.now());
        org.objects().forEach(child -> child.clearLookupsTo(id));
      } else {
        hardDelete(id);
      }
    }
  }

  public void undelete(String id) {
    change("UNDELETE", id, Map.of("IsDeleted", "false"));
  }

  /** Deletes the row past the bin, or empties it from there. */
  public void hardDelete(String id) {
    synchronized (org) {
      if (!isDeleted(requireNonNull(rows.remove(id), id))) {
        org.events().changed(this, "DELETE", id, Map.of());
        log.add(id, org.now());
        org.objects().forEach(child -> child.clearLookupsTo(id));
      }
    }
  }

  private void clearLookupsTo(String parent) {
    if (has(Quirk.SILENTLY_CLEARED_LOOKUPS)) {
      for (JsonNode field : fields.values()) {
        String name = field.path("name").asText();
        List.copyOf(rows.keySet()).stream()
            .filter(id -> field.has("relationshipName"))
            .filter(id -> parent.equals(requireNonNull(rows.get(id)).get(name)))
            .forEach(id -> changeSilently(id, Map.of(name, "")));
      }
    }
  }

  /** As a change of sharing does: no stamp moves, and nothing is logged. */
  public void setVisible(String id, boolean visible) {
    locked(() -> include(hidden, id, !visible));
  }

  private static void include(Set<String> ids, String id, boolean included) {
    if (included) {
      ids.add(id);
    } else {
      ids.remove(id);
    }
  }

  public void purgeDeleteLog() {
    locked(() -> log.purgeUpTo(org.now()));
  }

  DeleteLog.Answer deleted(Instant start, Instant end) {
    requireReplicable(start, end);
    return log.read(start, end, org.now());
  }

  /** The Ids that getUpdated lists. */
  List<String> updated(Instant start, Instant end) {
    requireReplicable(start, end);
    String from = stamp(start.truncatedTo(ChronoUnit.MINUTES));
    String to = stamp(end.truncatedTo(ChronoUnit.MINUTES));
    return rows.values().stream()
        .filter(row -> isVisible(row) && !isDeleted(row))
        .filter(row -> from.compareTo(row.getOrDefault("SystemModstamp", "")) <= 0)
        .filter(row -> to.compareTo(row.getOrDefault("SystemModstamp", "")) >= 0)
        .map(row -> requireNonNull(row.get("Id")))
        .toList();
  }

  private void requireReplicable(Instant start, Instant end) {
    if (!describe.path("replicateable").asBoolean()) {
      throw new Refusal("INVALID_TYPE", "sObject type '" + name() + "' is not replicable");
    }
    org.requireReplicationPeriod(start, end);
  }

  /** The rows that queryAll can see, in order of Id. */
  public List<Map<String, String>> rows() {
    synchronized (org) {
      return rows.values().stream().filter(this::isVisible).map(this::withFormulas).toList();
    }
  }

  @Nullable Map<String, String> row(String id) {
    Map<String, String> row = rows.get(id);
    return row != null && isVisible(row) ? withFormulas(row) : null;
  }

  /** Whether the user may see it or not. */
  @Nullable Map<String, String> storedRow(String id) {
    return rows.get(id);
  }

  /** Stored or computed, and empty for null. */
  String valueOf(Map<String, String> row, String field) {
    Formula formula = formulas.get(field);
    return formula == null ? row.getOrDefault(field, "") : formula.valueFor(this, row);
  }

  private Map<String, String> withFormulas(Map<String, String> stored) {
    if (formulas.isEmpty()) {
      return stored;
    }
    Map<String, String> row = new HashMap<>(stored);
    formulas.keySet().forEach(field -> row.put(field, valueOf(stored, field)));
    row.values().removeIf(String::isEmpty);
    return row;
  }

  private boolean isVisible(Map<String, String> row) {
    return !hidden.contains(row.get("Id"))
        && !(isDeleted(row)
            && Instant.parse(requireNonNull(row.get("SystemModstamp")))
                .plus(BIN_LIFE)
                .isBefore(org.now()));
  }

  static boolean isDeleted(Map<String, String> row) {
    return "true".equals(row.get("IsDeleted"));
  }

  private void locked(Runnable change) {
    synchronized (org) {
      change.run();
    }
  }
}
