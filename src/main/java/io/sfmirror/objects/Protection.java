package io.sfmirror.objects;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.problem.ProblemKind;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What has been decided about the values of one object: which are kept out, and which are hashed.
 *
 * @param entries by the text of their cells, in any letter case. Other cells are stored as they
 *     arrive.
 * @param otherObjects those whose describes the decision depends on
 * @param watchedFields what the checkpoint is to remember for the next decision
 */
public record Protection(
    Map<String, Entry> entries, Set<String> otherObjects, Map<String, String> watchedFields) {

  public static final Protection NONE = new Protection(Map.of(), Set.of(), Map.of());

  /**
   * The decision for some cells.
   *
   * @param kind of their plain values
   * @param byRules what the config's rules ask for
   * @param whenStored what the stored values should be. It is stronger than the rules until the
   *     lifting of a protection is accepted.
   * @param onArrival what is done to the values that arrive
   * @param hold the kind of problem that concerns them, if any
   * @param rule the rule that reaches them; null if none does
   * @param reason how it reaches them, or why they are protected without one
   */
  public record Entry(
      Cells cells,
      ValueKind kind,
      Treatment byRules,
      Treatment whenStored,
      Treatment onArrival,
      @Nullable ProblemKind hold,
      @Nullable String rule,
      String reason) {}

  /** What is done to the field's arriving values in all rows. */
  public Treatment of(String field) {
    Entry entry = entries.get(field);
    return entry == null ? Treatment.NONE : entry.onArrival;
  }

  /** Whether a rule of the config covers the field in all rows. */
  public boolean hasRuleFor(String field) {
    Entry entry = entries.get(field);
    return entry != null && entry.byRules != Treatment.NONE;
  }

  /** For all of its rows, and for some. */
  public List<Entry> entriesOf(String field) {
    return entries.values().stream()
        .filter(entry -> entry.cells.field().equalsIgnoreCase(field))
        .toList();
  }

  /**
   * Whether the field's stored values have to stay as they are, until someone accepts that they go.
   */
  public boolean keepsStoredValuesOf(FieldDescription field) {
    return entriesOf(field.name()).stream()
        .anyMatch(entry -> entry.hold == ProblemKind.DERIVED_VALUES);
  }

  /**
   * The fields that have to be read along with these, as they tell in which rows those are
   * protected.
   */
  List<String> conditionsOf(List<FieldDescription> fields) {
    return entries.values().stream()
        .map(Entry::cells)
        .filter(
            cells ->
                !cells.isWholeColumn()
                    && fields.stream().anyMatch(field -> field.is(cells.field())))
        .map(cells -> requireNonNull(cells.condition()).field())
        .distinct()
        .toList();
  }
}
