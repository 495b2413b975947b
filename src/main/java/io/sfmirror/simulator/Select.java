package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An evaluated SOQL query.
 *
 * @param fields empty for {@code COUNT()}
 */
record Select(Org org, OrgObject object, List<JsonNode> fields, List<Map<String, String>> rows) {
  private static final Set<String> STAMPS =
      Set.of("SystemModstamp", "LastModifiedDate", "CreatedDate");

  /** With {@code all}, deleted and archived rows are included. */
  static Select run(Org org, Request request, boolean all) {
    Tokens tokens = new Tokens(request.soql());
    tokens.expect("SELECT");
    List<String> names = new ArrayList<>();
    if (tokens.take("COUNT")) {
      tokens.expect("(");
      tokens.expect(")");
    } else {
      do {
        names.add(tokens.next());
      } while (tokens.take(","));
    }
    tokens.expect("FROM");
    OrgObject object = org.object(tokens.next());
    object.requireQueryable();
    if (names.isEmpty() && object.has(OrgObject.Quirk.NO_COUNT)) {
      throw new Refusal("UNKNOWN_EXCEPTION", "An unexpected error occurred.");
    }
    Predicate<Map<String, String>> inScope = scope(object, tokens);
    List<JsonNode> fields = names.stream().map(object::field).toList();
    if (fields.stream().map(field -> field.path("name")).distinct().count() < fields.size()) {
      throw new Refusal("INVALID_FIELD", "duplicate field selected");
    }
    Filter filter = new Filter(org, object, tokens);
    Predicate<Map<String, String>> test = tokens.take("WHERE") ? filter.parse() : row -> true;
    checkRestrictions(object, filter.fieldsUsed());
    ParentFilters.require(org, request.apiVersion(), object.name(), filter.required());
    List<Map<String, String>> rows = new ArrayList<>(object.rows());
    rows.removeIf(
        test.and(inScope)
            .negate()
            .or(row -> !all && (OrgObject.isDeleted(row) || "true".equals(row.get("IsArchived")))));
    if (!names.isEmpty() && tokens.take("ORDER")) {
      tokens.expect("BY");
      tokens.expect("Id");
      if (!tokens.take("ASC") && tokens.take("DESC")) {
        Collections.reverse(rows);
      }
    } else {
      Collections.shuffle(rows, org.random());
    }
    int limit = tokens.take("LIMIT") ? Integer.parseInt(tokens.next()) : rows.size();
    tokens.expectEnd();
    // A copy, as a view would keep all rows in memory for as long as its cursor is open.
    return new Select(
        org, object, fields, List.copyOf(rows.subList(0, Math.min(limit, rows.size()))));
  }

  /** A scoping rule applies unless the query names another scope. */
  private static Predicate<Map<String, String>> scope(OrgObject object, Tokens tokens) {
    if (!tokens.take("USING")) {
      return object::isInScope;
    }
    tokens.expect("SCOPE");
    tokens.expect("everything");
    if (!object
        .describe()
        .path("supportedScopes")
        .findValuesAsText("name")
        .contains("everything")) {
      throw new Refusal("INVALID_QUERY_SCOPE", "The scope is not supported for " + object.name());
    }
    return row -> true;
  }

  private static void checkRestrictions(OrgObject object, Set<String> filtered) {
    if (object.has(OrgObject.Quirk.NEEDS_FILTER)
        && filtered.stream().noneMatch(name -> name.endsWith("Id"))) {
      throw new Refusal(
          "MALFORMED_QUERY", object.name() + ": a filter on a reified column is required [Id]");
    }
    if (object.has(OrgObject.Quirk.NO_STAMP_FILTER)
        && filtered.stream().anyMatch(STAMPS::contains)) {
      throw new Refusal(
          "BIG_OBJECT_UNSUPPORTED_OPERATION",
          "Filters may not have any gaps within the composite key");
    }
  }

  @Nullable String value(Map<String, String> row, String field) {
    String value = row.get(field);
    if (field.equals("Id") && object.has(OrgObject.Quirk.EMPTY_IDS)) {
      return "000000000000000AAA";
    }
    return value != null && isMasked(field) ? "*".repeat(value.length()) : value;
  }

  private boolean isMasked(String name) {
    return !org.permits("PermissionsViewEncryptedData")
        && object.field(name).path("type").asText().equals("encryptedstring");
  }

  List<Map<String, String>> deliverable(List<Map<String, String>> some) {
    return some.stream().filter(object::isDeliverable).toList();
  }

  long countOf(Predicate<JsonNode> kind) {
    return fields.stream().filter(kind).count();
  }

  boolean hasType(String... types) {
    return countOf(field -> List.of(types).contains(field.path("type").asText())) > 0;
  }
}
