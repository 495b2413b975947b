package io.sfmirror.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a command's results. Each is declared once, as a field of the JSON entry, a column
 * of the text table, or both. Both forms keep the order of the declarations.
 *
 * @param <R> one result: an entry in JSON, and a row in the table
 */
final class Output<R> {
  /** In JSON, numbers, booleans, lists and maps keep their type. Anything else becomes text. */
  interface Value<R> {
    @Nullable Object of(R result);
  }

  private record Column<R>(TextTable.Heading heading, Value<R> cell) {}

  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  private final List<BiConsumer<? super R, ObjectNode>> fields = new ArrayList<>();
  private final List<Column<? super R>> columns = new ArrayList<>();
  private final List<Function<? super R, Stream<String>>> notes = new ArrayList<>();

  /** A JSON field and a column with the same value. */
  Output<R> field(String name, TextTable.Heading heading, Value<R> value) {
    return field(name, heading, value, value);
  }

  /** A JSON field, and a column that shows it in another way. */
  Output<R> field(String name, TextTable.Heading heading, Value<R> value, Value<R> cell) {
    return json(name, value).column(heading, cell);
  }

  Output<R> column(TextTable.Heading heading, Value<R> cell) {
    columns.add(new Column<>(heading, cell));
    return this;
  }

  Output<R> json(String name, Value<R> value) {
    fields.add((result, entry) -> entry.set(name, toJson(value.of(result))));
    return this;
  }

  /** A JSON field that is left out where it would be null. */
  Output<R> jsonIfPresent(String name, Value<R> value) {
    fields.add(
        (result, entry) -> {
          Object present = value.of(result);
          if (present != null) {
            entry.set(name, toJson(present));
          }
        });
    return this;
  }

  /**
   * JSON fields whose names depend on the result. The value is a map, an entry, or null for none.
   */
  Output<R> jsonFields(Value<R> values) {
    fields.add(
        (result, entry) -> {
          if (toJson(values.of(result)) instanceof ObjectNode more) {
            entry.setAll(more);
          }
        });
    return this;
  }

  /** A line under the row, unless it is null. */
  Output<R> note(Value<R> text) {
    return notes(result -> Stream.ofNullable(text.of(result)).map(Object::toString));
  }

  Output<R> notes(Function<R, Stream<String>> lines) {
    notes.add(lines);
    return this;
  }

  /** Appends declarations that several commands share. */
  Output<R> and(Output<? super R> shared) {
    fields.addAll(shared.fields);
    notes.addAll(shared.notes);
    columns.addAll(shared.columns);
    return this;
  }

  ObjectNode entry(R result) {
    ObjectNode entry = JSON.objectNode();
    fields.forEach(field -> field.accept(result, entry));
    return entry;
  }

  @Nullable ObjectNode entryOrNull(@Nullable R result) {
    return result == null ? null : entry(result);
  }

  List<ObjectNode> entries(List<R> results) {
    return results.stream().map(this::entry).toList();
  }

  void print(List<R> results, Terminal terminal) {
    TextTable table = new TextTable(columns.stream().map(Column::heading).toList());
    for (R result : results) {
      table.add(
          columns.stream().map(column -> column.cell.of(result)).toList(),
          notes.stream().flatMap(lines -> lines.apply(result)).toList());
    }
    table.print(terminal);
  }

  static JsonNode toJson(@Nullable Object value) {
    if (value == null) {
      return JSON.nullNode();
    }
    if (value instanceof JsonNode node) {
      return node;
    }
    if (value instanceof Boolean flag) {
      return JSON.booleanNode(flag);
    }
    if (value instanceof Number number) {
      return number instanceof Double
          ? JSON.numberNode(number.doubleValue())
          : JSON.numberNode(number.longValue());
    }
    if (value instanceof Collection<?> items) {
      return JSON.arrayNode().addAll(items.stream().map(Output::toJson).toList());
    }
    if (value instanceof Map<?, ?> map) {
      ObjectNode object = JSON.objectNode();
      map.forEach((name, item) -> object.set(name.toString(), toJson(item)));
      return object;
    }
    return JSON.textNode(value.toString());
  }
}
