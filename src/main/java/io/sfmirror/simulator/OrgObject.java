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
    EMPTY_IDS
  }

  private final Org org;
  private final JsonNode describe;
  private final Map<String, JsonNode> fields = new LinkedHashMap<>();
  private final NavigableMap<String, Map<String, String>> rows = new TreeMap<>();
  private final Set<String> hidden = new HashSet<>();
  private final Set<Quirk> quirks = new HashSet<>();
  private final DeleteLog log = new DeleteLog();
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
      touch(id, values);
      return id;
    }
  }

  /** A user's edit. An empty string clears a field, as Salesforce stores none. */
  public void update(String id, Map<String, String> values) {
    Map<String, String> changes = new HashMap<>(values);
    changes.put("LastModifiedDate", stamp(org.now()));
    touch(id, changes);
  }

  /** A change by the system, which moves SystemModstamp alone. */
  public void touch(String id, Map<String, String> values) {
    Map<String, String> changes = new HashMap<>(values);
    changes.put("SystemModstamp", stamp(org.now()));
    changeSilently(id, changes);
  }

  /** A change that moves no stamp, as when a formula's inputs change. */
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
        update(id, Map.of("IsDeleted", "true"));
        log.add(id, org.now());
      } else {
        hardDelete(id);
      }
    }
  }

  public void undelete(String id) {
    touch(id, Map.of("IsDeleted", "false"));
  }

  /** Deletes the row past the bin, or empties it from there. */
  public void hardDelete(String id) {
    synchronized (org) {
      if (!isDeleted(requireNonNull(rows.remove(id), id))) {
        log.add(id, org.now());
      }
    }
  }

  /** As a change of sharing does: no stamp moves, and nothing is logged. */
  public void setVisible(String id, boolean visible) {
    locked(
        () -> {
          if (visible) {
            hidden.remove(id);
          } else {
            hidden.add(id);
          }
        });
  }

  public void purgeDeleteLog() {
    locked(() -> log.purgeUpTo(org.now()));
  }

  DeleteLog.Answer deleted(Instant start, Instant end) {
    if (!describe.path("replicateable").asBoolean()) {
      throw new Refusal("INVALID_TYPE", "sObject type '" + name() + "' is not replicable");
    }
    return log.read(start, end, org.now(), org.latestDateCovered(end));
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
