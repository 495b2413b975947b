package io.sfmirror.command;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.command.Check.Finding;
import io.sfmirror.command.Check.Level;
import io.sfmirror.config.Config;
import io.sfmirror.config.NewObjects;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Note;
import io.sfmirror.report.Outcome;
import io.sfmirror.sync.ColumnProblems;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.sync.SchemaAligner;
import io.sfmirror.sync.Tally;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/** What {@code check} finds out about the objects' tables. It changes none of them. */
final class TableCheck {
  private final Config config;
  private final ObjectRunner runner;
  private final Target target;
  private final Workload workload;
  private final List<Finding> findings = new ArrayList<>();
  private final List<String> missing = new ArrayList<>();
  private final Set<String> foreignKeys = new TreeSet<>();
  private final Map<String, Long> liveRows = new HashMap<>();

  TableCheck(Config config, ObjectRunner runner, Target target, Workload workload) {
    this.config = config;
    this.runner = runner;
    this.target = target;
    this.workload = workload;
  }

  List<Finding> run() {
    List<Outcome> outcomes =
        workload.objects().stream()
            .map(
                object ->
                    runner.run(
                        workload,
                        object,
                        (approach, source, tally) -> inspect(object, tally),
                        (tally, failed) -> failed))
            .toList();
    for (Note note : Note.allOf(outcomes)) {
      findings.add(
          note.code() == null
              ? Finding.note("tables", Level.WARNING, note.text())
              : Finding.problem("tables", note.code(), note.text()));
    }
    foreignKeys.forEach(
        key ->
            warn(
                "The foreign key "
                    + key
                    + " can stop syncs for good, or delete rows that Salesforce still has, as each"
                    + " table commits on its own. Drop it; an index serves joins as well."));
    if (!missing.isEmpty()) {
      warn(
          Plural.of(missing.size(), "table does", "tables do")
              + " not exist yet: "
              + Lists.abridged(missing, 3)
              + (config.newObjects() == NewObjects.CREATE
                  ? ". The next sync creates what is missing."
                  : ". Run: sfmirror init --if-not-exists"));
    }
    return findings;
  }

  /** By object name, once {@link #run} is done. Only objects with a {@code where} are counted. */
  Map<String, Long> liveRows() {
    return liveRows;
  }

  private Outcome inspect(ReplicatedObject object, Tally tally) {
    try (Inspector inspector = target.inspect()) {
      ReadOnlyTable table = inspector.table(object.table());
      table.requireFreeWorkName();
      if (!table.exists()) {
        missing.add(object.table().name());
        if (object.table().keepsVersions()) {
          table.assumeRecreated();
          requireRoomForVersions(table);
        }
        return tally.completed(null);
      }
      SchemaAligner.Alignment alignment =
          new SchemaAligner(object, workload.policy(), tally::warn)
              .prepare(table, workload.checkpoint(object));
      Checkpoint checkpoint = alignment.checkpoint();
      table.requireUniqueIds();
      // This throws if the user may not read the table.
      table.isEmpty();
      foreignKeys.addAll(table.foreignKeys());
      warnOfProblems(object, table, checkpoint, tally);
      if (object.settings().where() != null) {
        liveRows.put(object.name(), table.liveRows().count());
      }
      if (object.table().keepsVersions()) {
        table.assume(alignment.change());
        requireRoomForVersions(table);
      }
    }
    return tally.completed(null);
  }

  /**
   * Throws if another table has the name of the table of versions, or a view blocks a change to it.
   * The statements are built only for those checks.
   */
  private static void requireRoomForVersions(ReadOnlyTable table) {
    table.versionsStatements(/* anew= */ false);
  }

  /**
   * Warns of the problems that the next sync will open. {@link Check} reports those that are open
   * already.
   */
  private void warnOfProblems(
      ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint, Tally tally) {
    List<Problem> stored = workload.problems(object);
    List<Problem> open = object.settings().openAmong(stored);
    List<Problem> found =
        object
            .settings()
            .openAmong(
                ColumnProblems.findWithKeptRows(
                    object, workload.policy(), table, checkpoint, stored));
    found.stream()
        .filter(problem -> Problem.find(problem.kind(), open).isEmpty())
        .forEach(problem -> tally.warn(foreseen(problem)));
    if (Problem.find(ProblemKind.NEW_HASH_KEY, found).isEmpty()) {
      warnOfValuesToProtect(object, table, checkpoint, tally);
    }
  }

  static String foreseen(Problem problem) {
    return "The next sync will record the problem " + problem;
  }

  private void warnOfValuesToProtect(
      ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint, Tally tally) {
    List<DataPolicy.Change> steps = workload.policy().changes(object, checkpoint);
    Function<DataPolicy.Change, String> column =
        step -> step.cells().named(table.columnNames().of(step.cells().field()));
    List<String> plain =
        steps.stream().filter(DataPolicy.Change::endsProtection).map(column).toList();
    if (!plain.isEmpty()) {
      tally.warn(
          "No longer excluded or hashed, so the next sync copies plain values into: "
              + String.join(", ", plain)
              + ".");
    }
    List<String> columns =
        steps.stream()
            .filter(
                step ->
                    !step.endsProtection()
                        && !step.isHeld()
                        && table.holdsValuesOf(step.cells().field()))
            .map(column)
            .toList();
    if (!columns.isEmpty()) {
      tally.warn(
          "The table still holds data from before the present privacy rules, which the next sync"
              + " clears or hashes: "
              + String.join(", ", columns)
              + ".");
    }
  }

  private void warn(String message) {
    findings.add(Finding.note("tables", Level.WARNING, message));
  }
}
