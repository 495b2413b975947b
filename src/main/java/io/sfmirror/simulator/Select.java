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
record Select(OrgObject object, List<JsonNode> fields, List<Map<String, String>> rows) {
  private static final Set<String> STAMPS =
      Set.of("SystemModstamp", "LastModifiedDate", "CreatedDate");

  /** With {@code all}, deleted and archived rows are included. */
  static Select run(Org org, String soql, boolean all) {
    Tokens tokens = new Tokens(soql);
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
    if (!object.describe().path("queryable").asBoolean()) {
      throw new Refusal(
          "INVALID_TYPE_FOR_OPERATION", "entity type " + object.name() + " does not support query");
    }
    List<JsonNode> fields = names.stream().map(object::field).toList();
    if (fields.stream().map(field -> field.path("name")).distinct().count() < fields.size()) {
      throw new Refusal("INVALID_FIELD", "duplicate field selected");
    }
    Filter filter = new Filter(org, object, tokens);
    Predicate<Map<String, String>> test = tokens.take("WHERE") ? filter.parse() : row -> true;
    checkRestrictions(object, filter.fieldsUsed());
    List<Map<String, String>> rows = new ArrayList<>(object.rows());
    rows.removeIf(
        test.negate()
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
    return new Select(object, fields, List.copyOf(rows.subList(0, Math.min(limit, rows.size()))));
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
    return field.equals("Id") && object.has(OrgObject.Quirk.EMPTY_IDS)
        ? "000000000000000AAA"
        : row.get(field);
  }

  long countOf(Predicate<JsonNode> kind) {
    return fields.stream().filter(kind).count();
  }

  boolean hasType(String... types) {
    return countOf(field -> List.of(types).contains(field.path("type").asText())) > 0;
  }
}
