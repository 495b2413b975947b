package io.sfmirror.objects;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.describe.FieldDescription;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which column each field of one object has.
 *
 * <p>In snake case that takes more than a rule. FooBar__c and Foo_Bar__c both want foo_bar_c: the
 * first to come keeps it for good, and the other gets a number. And another tool may have split the
 * words differently, so its slaexpiration_date_c is used where ours would be sla_expiration_date_c.
 *
 * @param fields all that the object has, replicated or not
 * @param assigned by field; empty in any other case than snake
 */
public record ColumnNames(Names names, List<String> fields, Map<String, String> assigned) {
  /** Standard fields have the first pick, and the describe's order does not matter. */
  private static final Comparator<String> FIRST_PICK =
      Comparator.comparing((String field) -> field.contains("__"))
          .thenComparing(String.CASE_INSENSITIVE_ORDER);

  /**
   * With only those assigned that the table's checkpoint remembers. {@link #fittedTo} adds the
   * rest.
   */
  public static ColumnNames remembered(
      Names names, List<String> fields, @Nullable Checkpoint checkpoint) {
    Map<String, String> assigned = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (checkpoint != null && names.isSnakeCase()) {
      assigned.putAll(checkpoint.tableState().columns());
    }
    return new ColumnNames(names, fields, assigned);
  }

  /**
   * The fields that the checkpoint knows of. One that is hidden or deleted has left the describe,
   * and its column still has values.
   */
  public static Set<String> storedFields(Checkpoint checkpoint) {
    TableState state = checkpoint.tableState();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(checkpoint.filledFields(), state.protection(), state.storedFields(), state.columns())
        .flatMap(byField -> byField.keySet().stream())
        .forEach(key -> names.add(Cells.parse(key).field()));
    return names;
  }

  /** Gives every field its column, in a table that has these columns so far. */
  public ColumnNames fittedTo(List<String> existing) {
    if (!names.isSnakeCase()) {
      return this;
    }
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(assigned);
    // Every field gets a chance at one choice before any field goes on to the next.
    List<Function<String, Stream<String>>> choices =
        List.of(
            // A column that has the field's number.
            field -> existing.stream().filter(names.of(Names.numbered(field))::equalsIgnoreCase),
            // One of its usual name.
            field -> existing.stream().filter(names.of(field)::equalsIgnoreCase),
            // One whose words another tool has split differently.
            field -> existing.stream().filter(column -> hasSameLetters(column, field)),
            // A new one.
            field -> Stream.of(names.of(field), names.of(Names.numbered(field))));
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.addAll(assigned.values());
    List<String> waiting =
        fields.stream().filter(field -> !all.containsKey(field)).sorted(FIRST_PICK).toList();
    for (Function<String, Stream<String>> choice : choices) {
      for (String field : waiting) {
        if (!all.containsKey(field)) {
          Optional<String> free =
              choice.apply(field).filter(column -> !taken.contains(column)).findFirst();
          if (free.isPresent()) {
            all.put(field, free.get());
            taken.add(free.get());
          }
        }
      }
    }
    return new ColumnNames(names, fields, all);
  }

  public String of(String field) {
    String column = assigned.get(field);
    if (column != null) {
      return column;
    }
    return assigned.containsValue(names.of(field))
        ? names.of(Names.numbered(field))
        : names.of(field);
  }

  /** The field that has the column, or null. */
  public @Nullable String fieldOf(String column) {
    return fields.stream()
        .filter(field -> of(field).equalsIgnoreCase(column))
        .findFirst()
        .orElse(null);
  }

  /**
   * Whether another field has the same letters, so that another tool's column could be of either.
   */
  public boolean isAmbiguous(String field) {
    return names.isSnakeCase()
        && fields.stream().filter(other -> hasSameLetters(other, field)).count() > 1;
  }

  /** For the checkpoint: the stored columns, and those of the fields that are replicated now. */
  public Map<String, String> addedTo(
      Map<String, String> stored, List<FieldDescription> replicated) {
    Map<String, String> all = new TreeMap<>(stored);
    if (names.isSnakeCase()) {
      replicated.forEach(field -> all.put(field.name(), of(field.name())));
    }
    return all;
  }

  /** Whether they differ only in case and underscores. No field starts with an underscore. */
  public static boolean hasSameLetters(String column, String field) {
    return !column.startsWith("_")
        && column.replace("_", "").equalsIgnoreCase(field.replace("_", ""));
  }
}
