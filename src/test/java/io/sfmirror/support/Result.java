package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** How a command ended. */
public record Result(int code, String out, String err) {
  public JsonNode json() {
    try {
      return new ObjectMapper()
          .enable(com.fasterxml.jackson.databind.DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .readTree(out);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not one JSON document: " + this, e);
    }
  }

  /** The first object's entry. */
  public JsonNode first() {
    return json().path("objects").path(0);
  }

  public JsonNode object(String name) {
    for (JsonNode object : json().path("objects")) {
      if (object.path("name").asText().equals(name)) {
        return object;
      }
    }
    throw new AssertionError("No entry for " + name + ": " + this);
  }

  public long number(String field) {
    assertThat(first().path(field).isNumber()).as("%s in %s", field, this).isTrue();
    return first().path(field).asLong();
  }

  public String text(String field) {
    return first().path(field).textValue();
  }

  public String warnings() {
    return first().path("warnings").toString();
  }

  /** The kinds of the open problems, of all objects. */
  public List<String> problems() {
    return kinds("problems");
  }

  /** The kinds in this list of problems, of all objects. */
  public List<String> kinds(String list) {
    assertThat(json().path("objects").isArray()).as("objects in %s", this).isTrue();
    List<String> kinds = new ArrayList<>();
    for (JsonNode object : json().path("objects")) {
      assertThat(object.path(list).isArray()).as("%s in %s", list, this).isTrue();
      object.path(list).forEach(problem -> kinds.add(problem.path("kind").asText()));
    }
    return kinds;
  }

  /** Just one problem is open, which is of this kind and has these words. */
  public Result hasProblem(String kind, String... words) {
    assertThat(problems()).as("problems in %s", this).containsExactly(kind);
    String message =
        json().findValues("problems").stream()
            .flatMap(list -> list.findValuesAsText("message").stream())
            .findFirst()
            .orElseThrow();
    Stream.of(words).forEach(word -> assertThat(message).contains(word));
    return this;
  }

  /** The names of the upkeep that the first object is owed. */
  public List<String> owed() {
    List<String> names = new ArrayList<>();
    first().path("upkeep").path("owed").forEach(name -> names.add(name.asText()));
    return names;
  }

  public Result exits(int expected) {
    assertThat(code).as("exit code of %s", this).isEqualTo(expected);
    return this;
  }

  /** Of inserted, updated and deleted, those that are not given must be 0. */
  public Result changes(Count... expected) {
    return counts(List.of("inserted", "updated", "deleted"), expected);
  }

  public Result changesNothing() {
    return changes();
  }

  public Result reads(long extracted) {
    assertThat(number("extracted")).as("extracted in %s", this).isEqualTo(extracted);
    return this;
  }

  /** Of missing, extra, different and pending, those that are not given must be 0. */
  public Result finds(Count... expected) {
    return counts(List.of("missing", "extra", "different", "pending"), expected);
  }

  public Result findsNothing() {
    return finds();
  }

  private Result counts(List<String> fields, Count... given) {
    Map<String, Long> expected = new TreeMap<>();
    Map<String, Long> actual = new TreeMap<>();
    for (String field : fields) {
      expected.put(field, 0L);
      actual.put(field, number(field));
    }
    Stream.of(given).forEach(count -> expected.put(count.field(), count.rows()));
    assertThat(actual).as("counts in %s", this).isEqualTo(expected);
    return this;
  }

  /** A message with these words, and no stack trace. */
  public Result fails(int expected, String... words) {
    exits(expected);
    assertThat(err).contains(words).doesNotContain("\tat ", "Exception");
    return this;
  }

  /** The SQL that a command with --verbose logged, in order. */
  public List<String> statements() {
    return statementsIn(err.lines());
  }

  static List<String> statementsIn(Stream<String> log) {
    return log.filter(line -> line.contains(" debug SQL: "))
        .map(line -> line.split(" debug SQL: ", 2)[1])
        .toList();
  }
}
