package io.sfmirror.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * An evaluated SOQL query.
 *
 * @param fields empty for {@code COUNT()} and for aggregates
 * @param aggregates the functions of the Id that are selected, such as MIN
 */
record Select(
    SimulatedObject object,
    List<JsonNode> fields,
    List<String> aggregates,
    List<Map<String, String>> rows) {
  private static final int FIRST_WITH_PLAIN_LINKS = 59;

  /** What a query asks of its object. */
  record Clauses(boolean isCount, boolean namesScope, Filter filter) {}

  /** With {@code all}, deleted and archived rows are included. */
  static Select run(SimulatedOrg org, Request request, boolean all) {
    Tokens tokens = new Tokens(request.soql());
    tokens.expect("SELECT");
    List<String> names = new ArrayList<>();
    List<String> aggregates = new ArrayList<>();
    readSelection(tokens, names, aggregates);
    tokens.expect("FROM");
    SimulatedObject object = org.object(tokens.next());
    object.requireQueryable();
    boolean namesScope = takeScope(object, tokens);
    if (!aggregates.isEmpty() && !object.field("Id").path("aggregatable").asBoolean(true)) {
      throw new Refusal(
          "MALFORMED_QUERY", "field Id does not support aggregate operator " + aggregates.get(0));
    }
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
    return new Select(
        object, fields, aggregates, List.copyOf(rows.subList(0, Math.min(limit, rows.size()))));
  }

  /** {@code COUNT()} has to stand alone, and adds to neither list. */
  private static void readSelection(Tokens tokens, List<String> names, List<String> aggregates) {
    do {
      String name = tokens.next();
      String function = name.toUpperCase(Locale.ROOT);
      if (!function.matches("COUNT|MIN|MAX") || !tokens.take("(")) {
        names.add(name);
      } else if (function.equals("COUNT")
          && names.isEmpty()
          && aggregates.isEmpty()
          && tokens.take(")")) {
        return;
      } else {
        tokens.expect("Id");
        tokens.expect(")");
        aggregates.add(function);
      }
    } while (tokens.take(","));
    if (!names.isEmpty() && !aggregates.isEmpty()) {
      throw new Refusal("MALFORMED_QUERY", "Field must be grouped or aggregated: " + names.get(0));
    }
  }

  /** The one record of a query for aggregates. Without rows, the count is 0 and the others null. */
  ObjectNode aggregateResult() {
    ObjectNode record = Response.JSON.createObjectNode();
    record.putObject("attributes").put("type", "AggregateResult");
    List<String> ids = rows.stream().map(row -> row.getOrDefault("Id", "")).sorted().toList();
    for (int i = 0; i < aggregates.size(); i++) {
      if (aggregates.get(i).equals("COUNT")) {
        record.put("expr" + i, ids.size());
      } else {
        int at = aggregates.get(i).equals("MIN") ? 0 : ids.size() - 1;
        record.put("expr" + i, ids.isEmpty() ? null : ids.get(at));
      }
    }
    return record;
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
