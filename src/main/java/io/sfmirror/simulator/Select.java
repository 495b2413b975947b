package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * An evaluated SOQL query.
 *
 * @param fields empty for {@code COUNT()}
 */
record Select(SimulatedObject object, List<JsonNode> fields, List<Map<String, String>> rows) {
  private static final int FIRST_WITH_PLAIN_LINKS = 59;

  /** What a query asks of its object. */
  record Clauses(boolean isCount, boolean namesScope, Filter filter) {}

  /** With {@code all}, deleted and archived rows are included. */
  static Select run(SimulatedOrg org, Request request, boolean all) {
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
    SimulatedObject object = org.object(tokens.next());
    object.requireQueryable();
    boolean namesScope = takeScope(object, tokens);
    List<JsonNode> fields = names.stream().map(object::field).toList();
    if (fields.stream().map(field -> field.path("name")).distinct().count() < fields.size()) {
      throw new Refusal("INVALID_FIELD", "duplicate field selected");
    }
    Filter filter = new Filter(org, object, tokens);
    Predicate<Map<String, String>> test = tokens.take("WHERE") ? filter.parse() : row -> true;
    List<Map<String, String>> rows =
        new ArrayList<>(object.rowsFor(new Clauses(names.isEmpty(), namesScope, filter)));
    if (object.name().equals("ContentDocumentLink")
        && (request.apiVersion() < FIRST_WITH_PLAIN_LINKS
            || !org.permits("PermissionsQueryAllFiles"))) {
      filter.requireComparison(
          Set.of("Id", "ContentDocumentId", "LinkedEntityId"),
          Set.of("=", "IN"),
          "ContentDocumentLink requires a filter by a single Id on ContentDocumentId or"
              + " LinkedEntityId using the equals operator or multiple Id's using the IN"
              + " operator.");
    }
    rows.removeIf(row -> !test.test(row) || (!all && isDeletedOrArchived(row)));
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
    return new Select(object, fields, List.copyOf(rows.subList(0, Math.min(limit, rows.size()))));
  }

  private static boolean isDeletedOrArchived(Map<String, String> row) {
    return SimulatedObject.isDeleted(row) || "true".equals(row.get("IsArchived"));
  }

  private static boolean takeScope(SimulatedObject object, Tokens tokens) {
    if (!tokens.take("USING")) {
      return false;
    }
    tokens.expect("SCOPE");
    tokens.expect("everything");
    if (!object.describe.path("supportedScopes").findValuesAsText("name").contains("everything")) {
      throw new Refusal("INVALID_QUERY_SCOPE", "The scope is not supported for " + object.name());
    }
    return true;
  }

  boolean hasType(String... types) {
    return fields.stream().anyMatch(field -> List.of(types).contains(field.path("type").asText()));
  }
}
