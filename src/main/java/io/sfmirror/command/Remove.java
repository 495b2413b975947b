package io.sfmirror.command;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Removal;
import io.sfmirror.database.TableRemoval;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Removes an object that is no longer replicated. It needs the database alone. */
public record Remove(Config config, Target target) {
  /** What was removed, or would be, and what stays. */
  public record Result(Outcome outcome, List<Removal> removals) implements Report {}

  /**
   * {@code typedTable} is for a table that has not the usual name. Without {@code goAhead}, nothing
   * changes.
   */
  public Result run(String typedObject, @Nullable String typedTable, boolean goAhead) {
    TableSpec spec;
    try (Inspector inspector = target.inspect()) {
      Checkpoints checkpoints = inspector.checkpoints();
      Map<String, String> objects = new TreeMap<>(inspector.publishedTables());
      checkpoints
          .includingDropped()
          .forEach((table, checkpoint) -> objects.put(table, checkpoint.object()));
      requireNotSelected(typedObject, typedTable, objects);
      String table = tableOf(typedObject, typedTable, objects);
      if (checkpoints.unreadable().containsKey(table)) {
        throw checkpoints.unreadable().get(table);
      }
      Checkpoint checkpoint = checkpoints.evenIfDropped(table);
      spec =
          TableSpec.withoutFields(
              requireNonNull(objects.get(table)),
              table,
              ColumnNames.remembered(target.names(), List.of(), checkpoint));
      if (!goAhead) {
        return result(spec, new TableRemoval(inspector.table(spec)).plan(checkpoint), List.of());
      }
    }
    target.prepare();
    List<String> warnings = new ArrayList<>();
    List<Removal> removals;
    try (LockedTable locked = target.lock(spec, warnings::add)) {
      removals = new TableRemoval(locked).plan(locked.checkpoint());
      removals.forEach(removal -> removal.action().run());
    }
    return result(spec, removals, warnings);
  }

  private static Result result(TableSpec spec, List<Removal> removals, List<String> warnings) {
    return new Result(
        new Outcome(spec.object(), spec.name(), Status.OK, null, warnings, null), removals);
  }

  /** A table that the object had before it got another {@code table} may go. */
  private void requireNotSelected(
      String object, @Nullable String table, Map<String, String> objects) {
    boolean isSelected =
        table == null
            ? config.entryFor(object) != null
            : ObjectList.resolve(config, List.of(), objects, target.names()).stream()
                .anyMatch(selected -> selected.table().equals(table));
    if (isSelected) {
      throw Failure.usage(
          "The config still selects " + object + ", so nothing was removed.",
          "Take it out of 'objects', or list it in 'excludeObjects' if a pattern selects it.");
    }
  }

  /**
   * Any other table than the usual one may be in use by another config, so the user has to name it.
   */
  private String tableOf(String object, @Nullable String typedTable, Map<String, String> objects) {
    List<String> tables =
        objects.keySet().stream()
            .filter(table -> object.equalsIgnoreCase(objects.get(table)))
            .toList();
    if (tables.isEmpty()) {
      throw Failure.usage(
          "sfmirror keeps nothing of "
              + object
              + " in this schema."
              + Suggestions.didYouMean(object, objects.values()),
          "If it has not been removed already, check its API name and target.schema.");
    }
    return tables.stream()
        .filter(
            table ->
                typedTable == null
                    ? ObjectList.isUsualTableOf(
                        requireNonNull(objects.get(table)), table, target.names())
                    : table.equals(typedTable))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.usage(
                    "%s is not in %s, but in %s. Nothing was removed."
                        .formatted(
                            object,
                            requireNonNullElse(typedTable, target.names().table(object)),
                            String.join(" and ", tables)),
                    "If no other config uses that table, name it with --table."));
  }
}
