package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A simulated object that a test can edit as admins and Salesforce do, and give quirks. */
public final class OrgObject extends SimulatedObject {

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

  private final Set<String> hidden = new HashSet<>();
  private final Set<Quirk> quirks = new HashSet<>();
  private final Map<String, Formula> formulas = new LinkedHashMap<>();
  private final Set<String> undeliverable = new HashSet<>();
  private final Set<String> outOfScope = new HashSet<>();
  private @Nullable Refusal queryRefusal;
  private final Org testOrg;

  OrgObject(Org org, JsonNode describe) {
    super(org, describe);
    this.testOrg = org;
  }

  /** Adds or edits a text field that a {@link Formula} computes. */
  public void putFormula(String name, String text) {
    putField(
        Describes.readOnlyField(name + ":string:1300")
            .put("calculated", true)
            .put("calculatedFormula", text));
    locked(() -> formulas.put(name, new Formula(testOrg, text)));
  }

  /** Adds a standard field that shows a parent's value, of which its describe says nothing. */
  public void putFieldOfParent(String name, String path) {
    putField(Describes.readOnlyField(name + ":string:255"));
    locked(() -> formulas.put(name, new Formula(testOrg, path)));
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
          testOrg.renamed(before, this);
        });
  }

  /** As field-level security does: the values stay, out of sight. */
  public void hideField(String name) {
    changeDescribe(() -> fields.remove(key(name)));
  }

  /** Changes fields without moving the describe's date, as a change of permissions may. */
  public void changeDescribeSilently(Runnable change) {
    synchronized (org) {
      Instant before = describeModified;
      change.run();
      describeModified = before;
    }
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

  /** A row that is not deliverable is counted and announced like any other, and never sent. */
  public void setDeliverable(String id, boolean deliverable) {
    locked(() -> include(undeliverable, id, !deliverable));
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

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** A change by the system, which moves SystemModstamp alone. */
  public void touch(String id, Map<String, String> values) {
    synchronized (org) {
      if (values.isEmpty()) {
        // A stamp that moves alone fires no event.
        changeSilently(id, Map.of("SystemModstamp", stamp(org.now())));
      } else {
        change("UPDATE", id, values);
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
        if (!hasUnloggedDeletes()) {
          log.add(id, org.now());
        }
        testOrg.objects().forEach(child -> child.clearLookupsTo(id));
      }
    }
  }

  /** Such a row is gone at once, and the delete log does not have it. */
  private boolean hasUnloggedDeletes() {
    return name().equals("OpportunityLineItem");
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

  private void locked(Runnable change) {
    synchronized (org) {
      change.run();
    }
  }

  /** The row goes to the recycle bin only if the object has one. */
  @Override
  public void delete(String id) {
    synchronized (org) {
      if (!hasUnloggedDeletes()
          && fields.containsKey("isdeleted")
          && describe.path("undeletable").asBoolean(true)) {
        super.delete(id);
        testOrg.objects().forEach(child -> child.clearLookupsTo(id));
      } else {
        hardDelete(id);
      }
    }
  }

  @Override
  public List<Map<String, String>> rows() {
    synchronized (org) {
      return super.rows().stream().map(this::withFormulas).toList();
    }
  }

  @Override
  @Nullable Map<String, String> row(String id) {
    Map<String, String> row = super.row(id);
    return row == null ? null : withFormulas(row);
  }

  @Override
  boolean isVisible(Map<String, String> row) {
    boolean isAnothersProfile =
        name().equals("Profile")
            && !org.permits("PermissionsViewAllProfiles")
            && !RecordIds.make("00e", 0).equals(row.get("Id"));
    return !isAnothersProfile && !hidden.contains(row.get("Id")) && super.isVisible(row);
  }

  @Override
  void requireQueryable() {
    if (!describe.path("queryable").asBoolean()) {
      throw new Refusal(
          "INVALID_TYPE_FOR_OPERATION", "entity type " + name() + " does not support query");
    }
    if (queryRefusal != null) {
      throw queryRefusal;
    }
  }

  @Override
  List<Map<String, String>> rowsFor(Select.Clauses query) {
    if (query.isCount() && has(Quirk.NO_COUNT)) {
      throw new Refusal("UNKNOWN_EXCEPTION", "An unexpected error occurred.");
    }
    if (has(Quirk.NEEDS_FILTER)
        && query.filter().fieldsUsed().stream().noneMatch(name -> name.endsWith("Id"))) {
      throw new Refusal(
          "MALFORMED_QUERY", name() + ": a filter on a reified column is required [Id]");
    }
    if (has(Quirk.NO_STAMP_FILTER)
        && query.filter().fieldsUsed().stream()
            .anyMatch(name -> name.matches("SystemModstamp|LastModifiedDate|CreatedDate"))) {
      throw new Refusal(
          "BIG_OBJECT_UNSUPPORTED_OPERATION",
          "Filters may not have any gaps within the composite key");
    }
    requireFilterByParent(query.filter());
    // A scoping rule applies unless the query names another scope.
    return query.namesScope() || outOfScope.isEmpty()
        ? rows()
        : rows().stream().filter(row -> !outOfScope.contains(row.get("Id"))).toList();
  }

  /** The filters without which Salesforce refuses to query some objects. */
  private void requireFilterByParent(Filter filter) {
    switch (name()) {
      case "ContentFolderItem" ->
          filter.requireComparison(
              Set.of("Id", "ParentContentFolderId"),
              Set.of("=", "IN"),
              "ContentFolderItem requires a filter by Id or ParentContentFolderId");
      case "ContentFolderMember" ->
          filter.requireComparison(
              Set.of("Id", "ChildRecordId", "ParentContentFolderId"),
              Set.of("="),
              "ContentFolderMember requires a filter by a single Id, ChildRecordId or"
                  + " ParentContentFolderId");
      case "IdeaComment" ->
          filter.requireComparison(
              Set.of("Id", "IdeaId"),
              Set.of("=", "IN"),
              "When querying the Idea Comment object, you must filter by Id, IdeaId or"
                  + " CommunityId");
      default -> {}
    }
  }

  /** A value of a field of anyType names its own type. */
  @Override
  String xmlAttributes(JsonNode field, @Nullable String value) {
    if (value == null || !field.path("type").asText().equals("anyType")) {
      return "";
    }
    String type =
        value.matches("-?[\\d.]+(E-?\\d+)?")
            ? "double"
            : value.matches("true|false") ? "boolean" : "string";
    return " xsi:type=\"xsd:" + type + "\"";
  }

  @Override
  List<Map<String, String>> asSent(List<Map<String, String>> found) {
    boolean masks = !org.permits("PermissionsViewEncryptedData");
    return found.stream()
        .filter(row -> !undeliverable.contains(row.get("Id")))
        .map(row -> masks ? masked(row) : row)
        .map(row -> has(Quirk.EMPTY_IDS) ? withEmptyId(row) : row)
        .toList();
  }

  private Map<String, String> masked(Map<String, String> row) {
    Map<String, String> masked = new HashMap<>(row);
    fields().stream()
        .filter(field -> field.path("type").asText().equals("encryptedstring"))
        .forEach(
            field ->
                masked.computeIfPresent(
                    field.path("name").asText(), (name, value) -> "*".repeat(value.length())));
    return masked;
  }

  private static Map<String, String> withEmptyId(Map<String, String> row) {
    Map<String, String> sent = new HashMap<>(row);
    sent.put("Id", "000000000000000AAA");
    return sent;
  }
}
