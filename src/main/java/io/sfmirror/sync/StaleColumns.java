package io.sfmirror.sync;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.Privacy;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds the columns that hold data and that no sync updates, and says so. */
final class StaleColumns {
  private static final int MOST_NAMED = 30;

  private final ReplicatedObject object;
  private final ReadOnlyTable table;
  private final Consumer<String> warnings;

  StaleColumns(ReplicatedObject object, ReadOnlyTable table, Consumer<String> warnings) {
    this.object = object;
    this.table = table;
    this.warnings = warnings;
  }

  /**
   * Warns of the fields that {@code fields} or {@code excludeFields} leaves out, if their columns
   * still have values. Finding a column empty reads every row, so that is noted in the state and
   * not checked again. It is not noted for a field that old versions may still have values of.
   */
  TableState warnOfExcludedAndMarkEmpty(TableState state) {
    if (object.settings().fields().isEmpty() && object.settings().excludeFields().isEmpty()) {
      return state;
    }
    Set<String> replicated =
        object.table().fieldsWithColumns().stream().map(FieldDescription::name).collect(toSet());
    TableState noted = state;
    List<String> holding = new ArrayList<>();
    for (FieldDescription field : object.describe().fields()) {
      if (!replicated.contains(field.name())
          && !object.selection().isListed(field)
          && !state.protection().containsKey(field.name())
          && object.settings().privacy().treatmentOf(object.describe(), field)
              == Privacy.Treatment.NONE
          && table.hasColumn(field.name())) {
        if (table.holdsValuesOf(field.name())) {
          holding.add(table.columnNames().of(field.name()));
        } else if (!state.history().fieldTypes().containsKey(field.name())) {
          noted = noted.withProtection(field.name(), TableState.EMPTY);
        }
      }
    }
    if (!holding.isEmpty()) {
      warnings.accept(
          "%s still holds data, which is no longer updated, in the excluded %s %s. Drop what you do not need, or have it cleared with privacy.exclude."
              .formatted(
                  object.table().name(),
                  holding.size() == 1 ? "column" : "columns",
                  String.join(", ", holding)));
    }
    return noted;
  }

  /**
   * Warns of the columns that belong to no field. Users may add their own, so most are named only
   * when the table is taken over. One that looks like a field's is named every time.
   */
  void warnOfUnmatched(Checkpoint checkpoint, boolean takenOver) {
    List<String> unmatched = unmatched(checkpoint);
    List<String> twins = unmatched.stream().filter(this::looksLikeAFieldsColumn).toList();
    if (!twins.isEmpty()) {
      warnings.accept(
          "These columns of %s spell a field's name in another way, so they are not updated: %s.%s"
              .formatted(
                  object.table().name(),
                  Lists.abridged(twins, MOST_NAMED),
                  remedyFor(twins.get(0))));
    }
    List<String> others = unmatched.stream().filter(column -> !twins.contains(column)).toList();
    if (takenOver && !others.isEmpty()) {
      warnings.accept(
          "No field is matched to these columns of %s, so they are not updated: %s."
              .formatted(object.table().name(), Lists.abridged(others, MOST_NAMED)));
    }
    List<String> personal = unmatched.stream().filter(this::looksProtected).toList();
    if (!personal.isEmpty()) {
      warnings.accept(
          "Privacy rules do not reach %s in %s, as sfmirror does not know what field that is. Drop it, or rename it if it is your own."
              .formatted(String.join(", ", personal), object.table().name()));
    }
    warnOfUnknownTypes(checkpoint);
  }

  /**
   * Whether the table has another tool's column for its stamp, beside the one that sfmirror added.
   */
  boolean hasTwoSpellings() {
    return object.changeFields().all().stream()
        .anyMatch(
            stamp ->
                table.columns().stream()
                        .filter(column -> ColumnNames.hasSameLetters(column, stamp.name()))
                        .count()
                    > 1);
  }

  private List<String> unmatched(Checkpoint checkpoint) {
    Set<String> matched = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(
            object.describe().fieldNames(),
            checkpoint.filledFields().keySet(),
            checkpoint.tableState().protection().keySet())
        .flatMap(Collection::stream)
        .forEach(field -> matched.add(table.columnNames().of(field)));
    object.describe().fields().stream()
        .filter(FieldDescription::isBlob)
        .forEach(
            field ->
                matched.add(
                    table.columnNames().names().sha256Of(table.columnNames().of(field.name()))));
    return table.columns().stream().filter(column -> !matched.contains(column)).toList();
  }

  /** A rule for a type cannot be tested on a hidden field whose type the checkpoint lacks. */
  private void warnOfUnknownTypes(Checkpoint checkpoint) {
    Privacy privacy = object.settings().privacy();
    if (privacy.rules().stream().allMatch(rule -> rule.type().isWildcard())) {
      return;
    }
    List<String> fields =
        checkpoint.filledFields().entrySet().stream()
            .filter(
                field ->
                    FillMarks.isHidden(field.getValue())
                        && FillMarks.typeIn(field.getValue()).isEmpty())
            .map(Map.Entry::getKey)
            .filter(
                field ->
                    object.isHidden(field)
                        && table.hasColumn(field)
                        && privacy.treatmentOf(object.name(), field, "") == Privacy.Treatment.NONE)
            .toList();
    if (!fields.isEmpty()) {
      warnings.accept(
          "Privacy rules for types do not reach %s, as Salesforce no longer shows it and its type is unknown. If it holds personal data, name it in a rule or drop the column."
              .formatted(String.join(", ", fields)));
    }
  }

  private boolean looksLikeAFieldsColumn(String column) {
    return object.describe().fieldNames().stream()
        .anyMatch(field -> ColumnNames.hasSameLetters(column, field));
  }

  private boolean looksProtected(String column) {
    Privacy privacy = object.settings().privacy();
    return privacy.treatmentOf(object.name(), column, "") != Privacy.Treatment.NONE
        || privacy.rules().stream()
            .anyMatch(
                rule ->
                    !rule.type().isWildcard()
                        && new NamePattern("*" + rule.type() + "*").matches(column))
        || object.describe().fields().stream()
            .anyMatch(
                field ->
                    ColumnNames.hasSameLetters(column, field.name())
                        && privacy.treatmentOf(object.describe(), field) != Privacy.Treatment.NONE);
  }

  private String remedyFor(String twin) {
    return table.columnNames().names().isSnakeCase()
        ? " Drop those that you do not need."
        : " Names such as "
            + twin
            + " are in snake case; to keep them up to date, set 'identifierCase: snake' under"
            + " target.";
  }
}
