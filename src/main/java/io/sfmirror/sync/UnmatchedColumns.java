package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.Privacy;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.text.Lists;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The columns that belong to no field: another tool's, or the user's own. */
record UnmatchedColumns(ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint) {
  private static final int MOST_NAMED = 30;

  /**
   * Users may add their own columns, so they are named only when the table is taken over, or if
   * they look personal.
   */
  void warn(boolean takenOver, Consumer<String> warnings) {
    List<String> unmatched = all();
    List<String> others =
        unmatched.stream().filter(column -> !looksLikeAFieldsColumn(column)).toList();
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
    warnOfUnknownTypes(warnings);
  }

  /** Those that spell a field's name in another way, and so pass for its column. */
  List<String> twins() {
    return all().stream().filter(this::looksLikeAFieldsColumn).toList();
  }

  /**
   * Whether the table has another tool's column for its stamp, beside the one that sfmirror added.
   */
  static boolean hasTwoSpellings(ReplicatedObject object, ReadOnlyTable table) {
    return object.changeFields().all().stream()
        .anyMatch(
            stamp ->
                table.columns().stream()
                        .filter(column -> ColumnNames.hasSameLetters(column, stamp.name()))
                        .count()
                    > 1);
  }

  List<String> all() {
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
  private void warnOfUnknownTypes(Consumer<String> warnings) {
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
}
