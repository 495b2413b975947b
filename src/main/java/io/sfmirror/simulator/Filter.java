package io.sfmirror.simulator;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a WHERE clause into a test of rows, with Salesforce's checks of fields and literals. */
final class Filter {
  private static final Pattern DATETIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d{3})?(Z|[+-]\\d\\d:\\d\\d)");
  private static final Pattern RELATIVE = Pattern.compile("(?i)TODAY|LAST_N_DAYS:(\\d+)");
  private static final long DAY = 86_400;

  private final SimulatedOrg org;
  private final SimulatedObject object;
  private final Tokens tokens;
  private final Set<String> fieldsUsed = new HashSet<>();
  // The comparisons that every matching row must meet: those that no OR or NOT stands over.
  private final List<Comparison> required = new ArrayList<>();

  /** A field of the queried object, and the operator that it is tested with. */
  private record Comparison(String field, String operator) {}

  Filter(SimulatedOrg org, SimulatedObject object, Tokens tokens) {
    this.org = org;
    this.object = object;
    this.tokens = tokens;
  }

  Set<String> fieldsUsed() {
    return fieldsUsed;
  }

  /** Throws unless every matching row must meet one of the operators on one of the fields. */
  void requireComparison(Set<String> fields, Set<String> operators, String message) {
    if (required.stream()
        .noneMatch(met -> fields.contains(met.field) && operators.contains(met.operator))) {
      throw new Refusal("MALFORMED_QUERY", "Implementation restriction: " + message);
    }
  }

  private void dropRequiredFrom(int index) {
    required.subList(index, required.size()).clear();
  }

  /** SOQL has no precedence: AND and OR mix only with parentheses. */
  Predicate<Map<String, String>> parse() {
    int before = required.size();
    Predicate<Map<String, String>> test = term();
    if (tokens.take("OR")) {
      do {
        test = test.or(term());
      } while (tokens.take("OR"));
      dropRequiredFrom(before);
      return test;
    }
    while (tokens.take("AND")) {
      test = test.and(term());
    }
    return test;
  }

  private Predicate<Map<String, String>> term() {
    if (tokens.take("NOT")) {
      int before = required.size();
      Predicate<Map<String, String>> negated = term().negate();
      dropRequiredFrom(before);
      return negated;
    }
    if (tokens.take("(")) {
      Predicate<Map<String, String>> inner = parse();
      tokens.expect(")");
      return inner;
    }
    return comparison(object, tokens.next());
  }

  private Predicate<Map<String, String>> comparison(SimulatedObject owner, String path) {
    String[] steps = path.split("\\.", 2);
    if (steps.length == 2) {
      JsonNode lookup = owner.lookup(steps[0]);
      SimulatedObject parent = org.object(lookup.path("referenceTo").path(0).asText());
      Predicate<Map<String, String>> test = comparison(parent, steps[1]);
      return row ->
          test.test(
              requireNonNullElse(
                  parent.row(row.getOrDefault(lookup.path("name").asText(), "")), Map.of()));
    }
    JsonNode field = owner.field(path);
    String name = field.path("name").asText();
    if (!field.path("filterable").asBoolean(true)) {
      throw new Refusal(
          "INVALID_FIELD", "field '" + name + "' can not be filtered in a query call");
    }
    fieldsUsed.add(name);
    if (owner.equals(object)) {
      required.add(new Comparison(name, tokens.peek().toUpperCase(Locale.ROOT)));
    }
    Predicate<@Nullable String> test = operator(field);
    return row -> test.test(row.get(name));
  }

  private Predicate<@Nullable String> operator(JsonNode field) {
    boolean negated = tokens.take("NOT");
    if (tokens.take("IN")) {
      tokens.expect("(");
      Set<String> wanted = new HashSet<>();
      do {
        wanted.add(text(field, tokens.next()));
      } while (tokens.take(","));
      tokens.expect(")");
      return value -> negated != (value != null && wanted.contains(fold(field, value)));
    }
    String operator = negated ? "NOT" : tokens.next().toUpperCase(Locale.ROOT);
    String literal = tokens.next();
    if (operator.equals("LIKE")) {
      Pattern like =
          Pattern.compile(
              Pattern.quote(text(field, literal)).replace("%", "\\E.*\\Q").replace("_", "\\E.\\Q"),
              Pattern.DOTALL);
      return value -> value != null && like.matcher(fold(field, value)).matches();
    }
    IntPredicate accepts =
        switch (operator) {
          case "=" -> order -> order == 0;
          case "!=", "<>" -> order -> order != 0;
          case "<" -> order -> order < 0;
          case "<=" -> order -> order <= 0;
          case ">" -> order -> order > 0;
          case ">=" -> order -> order >= 0;
          default -> throw Tokens.unexpected(operator);
        };
    if (literal.equalsIgnoreCase("null")) {
      return value -> accepts.test(value == null ? 0 : 1);
    }
    Function<String, Integer> order = orderAgainst(field, literal);
    return value ->
        value == null ? accepts.test(-1) && accepts.test(1) : accepts.test(order.apply(value));
  }

  private Function<String, Integer> orderAgainst(JsonNode field, String literal) {
    String type = field.path("type").asText();
    Matcher relative = RELATIVE.matcher(literal);
    if (type.startsWith("date") && relative.matches()) {
      long today = org.now().getEpochSecond() / DAY;
      long first = today - (relative.group(1) == null ? 0 : Long.parseLong(relative.group(1)));
      return value -> {
        long day = LocalDate.parse(value.substring(0, 10)).toEpochDay();
        return day < first ? -1 : day > today ? 1 : 0;
      };
    }
    switch (type) {
      case "datetime" -> {
        require(DATETIME.matcher(literal).matches(), field);
        // The fraction of a second is accepted and ignored.
        long second = OffsetDateTime.parse(literal).toEpochSecond();
        return value -> Long.compare(Instant.parse(value).getEpochSecond(), second);
      }
      case "date", "boolean" -> {
        require(
            literal.matches(type.equals("date") ? "\\d{4}-\\d\\d-\\d\\d" : "(?i)true|false"),
            field);
        return value -> value.compareToIgnoreCase(literal);
      }
      case "int", "long", "double", "currency", "percent" -> {
        require(literal.matches("-?\\d+(\\.\\d+)?"), field);
        return value -> new BigDecimal(value).compareTo(new BigDecimal(literal));
      }
      default -> {
        String text = text(field, literal);
        return value -> fold(field, value).compareTo(text);
      }
    }
  }

  private static String text(JsonNode field, String literal) {
    require(literal.startsWith("'"), field);
    String text = literal.substring(1, literal.length() - 1).replaceAll("\\\\(.)", "$1");
    return isId(field) ? RecordIds.normalize(text) : fold(field, text);
  }

  /** Text compares without case, and Ids with it. */
  private static String fold(JsonNode field, String value) {
    return isId(field) ? value : value.toLowerCase(Locale.ROOT);
  }

  private static boolean isId(JsonNode field) {
    return Set.of("id", "reference").contains(field.path("type").asText());
  }

  private static void require(boolean fits, JsonNode field) {
    if (!fits) {
      throw new Refusal(
          "INVALID_FIELD",
          "value of filter criterion for field '%s' must be of type %s"
              .formatted(field.path("name").asText(), field.path("type").asText()));
    }
  }
}
