package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.text.Lists;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The columns that belong to no field: another tool's, or the user's own. */
public record UnmatchedColumns(ReplicatedObject object, ObjectTable table, Checkpoint checkpoint) {
  private static final int MOST_NAMED = 30;

  /** Users may add their own columns, so they are named only when the table is taken over. */
  void warn(boolean takenOver, Consumer<String> warnings) {
    List<String> others = all().stream().filter(column -> !looksLikeAFieldsColumn(column)).toList();
    if (takenOver && !others.isEmpty()) {
      warnings.accept(
          "No field is matched to these columns of %s, so they are not updated: %s."
              .formatted(object.table().name(), Lists.abridged(others, MOST_NAMED)));
    }
  }

  /** Those that spell a field's name in another way, and so pass for its column. */
  List<String> twins() {
    return all().stream().filter(this::looksLikeAFieldsColumn).toList();
  }

  /**
   * Whether the table has another tool's column for its stamp, beside the one that sfmirror added.
   */
  static boolean hasTwoSpellings(ReplicatedObject object, ObjectTable table) {
    return object.changeFields().all().stream()
        .anyMatch(
            stamp ->
                table.columns().stream()
                        .filter(column -> ColumnNames.hasSameLetters(column, stamp.name()))
                        .count()
                    > 1);
  }

  public List<String> all() {
    Set<String> matched = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(
            object.describe().fieldNames(),
            checkpoint.filledFields().keySet(),
            checkpoint.tableState().protection().keySet())
        .flatMap(Collection::stream)
        .forEach(field -> matched.add(table.columnNames().of(field)));
    List<String> blobFields =
        object.describe().fields().stream()
            .filter(FieldDescription::isBlob)
            .map(FieldDescription::name)
            .toList();
    table
        .followers(checkpoint)
        .forEach(follower -> matched.addAll(follower.ownColumns(blobFields)));
    return table.columns().stream().filter(column -> !matched.contains(column)).toList();
  }

  private boolean looksLikeAFieldsColumn(String column) {
    return object.describe().fieldNames().stream()
        .anyMatch(field -> ColumnNames.hasSameLetters(column, field));
  }
}
