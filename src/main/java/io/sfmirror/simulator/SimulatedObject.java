package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One object's describe, rows and delete log. A row maps field names to Salesforce's text. */
public class SimulatedObject {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss'.000Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final Duration BIN_LIFE = Duration.ofDays(15);

  final SimulatedOrg org;
  final JsonNode describe;
  final Map<String, JsonNode> fields = new LinkedHashMap<>();
  final NavigableMap<String, Map<String, String>> rows = new TreeMap<>();
  // By Id and field.
  private final Map<List<String>, FileBody> bodies = new HashMap<>();
  final DeleteLog log = new DeleteLog();
  private long created;
  Instant describeModified;

  SimulatedObject(SimulatedOrg org, JsonNode describe) {
    this.org = org;
    this.describe = describe;
    this.describeModified = org.now();
    describe.path("fields").forEach(field -> fields.put(key(field.path("name").asText()), field));
  }

  public static String stamp(Instant time) {
    return STAMP.format(time);
  }

  static String key(String field) {
    return field.toLowerCase(Locale.ROOT);
  }

  public String name() {
    return describe.path("name").asText();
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

  void changeDescribe(Runnable change) {
    synchronized (org) {
      change.run();
      describeModified = org.now();
    }
  }

  /** HTTP dates have whole seconds. */
  Instant describeModified() {
    return describeModified.truncatedTo(ChronoUnit.SECONDS);
  }

  /** Every sample object can be queried. */
  void requireQueryable() {}

  /** The rows that a query with these clauses searches. */
  List<Map<String, String>> rowsFor(Select.Clauses query) {
    return rows();
  }

  /** The rows that a query found, as the client receives them. */
  List<Map<String, String>> asSent(List<Map<String, String>> found) {
    return found;
  }

  /** The attributes of a value's element in a SOAP reply. */
  String xmlAttributes(JsonNode field, @Nullable String value) {
    return "";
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

  /** Moves SystemModstamp, and fires a change event of this type. */
  void change(String type, String id, Map<String, String> values) {
    synchronized (org) {
      Map<String, String> changes = new HashMap<>(values);
      changes.put("SystemModstamp", stamp(org.now()));
      changeSilently(id, changes);
      Map<String, String> inEvent =
          switch (type) {
            case "UPDATE" -> Map.copyOf(values);
            case "DELETE" -> Map.of();
            default -> requireNonNull(rows.get(id));
          };
      org.events().changed(this, type, id, inEvent);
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

  /** Moves the row to the recycle bin. */
  public void delete(String id) {
    synchronized (org) {
      change("DELETE", id, Map.of("IsDeleted", "true", "LastModifiedDate", stamp(org.now())));
      log.add(id, org.now());
    }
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
      return rows.values().stream().filter(this::isVisible).toList();
    }
  }

  @Nullable Map<String, String> row(String id) {
    Map<String, String> row = rows.get(id);
    return row != null && isVisible(row) ? row : null;
  }

  /** False once a deleted row has expired from the recycle bin. */
  boolean isVisible(Map<String, String> row) {
    return !(isDeleted(row)
        && Instant.parse(requireNonNull(row.get("SystemModstamp")))
            .plus(BIN_LIFE)
            .isBefore(org.now()));
  }

  static boolean isDeleted(Map<String, String> row) {
    return "true".equals(row.get("IsDeleted"));
  }
}
