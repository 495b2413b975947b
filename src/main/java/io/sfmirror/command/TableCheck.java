package io.sfmirror.command;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config.NewObjects;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Finding;
import io.sfmirror.report.Finding.Level;
import io.sfmirror.report.Note;
import io.sfmirror.report.Outcome;
import io.sfmirror.sync.ColumnProblems;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.SchemaAligner;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What {@code check} finds out about the objects' tables. It changes none of them. */
final class TableCheck {
  private final ObjectRunner runner;
  private final Workload workload;
  private final List<Finding> findings = new ArrayList<>();
  private final List<String> missing = new ArrayList<>();
  private final Set<String> foreignKeys = new TreeSet<>();
  private final Map<String, Long> liveRows = new HashMap<>();

  TableCheck(ObjectRunner runner, Workload workload) {
    this.runner = runner;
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
                        attempt -> inspect(object, attempt.report()),
                        (report, failed) -> failed))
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
              + (runner.config().newObjects() == NewObjects.CREATE
                  ? ". The next sync creates what is missing."
                  : ". Run: sfmirror init --if-not-exists"));
    }
    return findings;
  }

  /** By object name, once {@link #run} is done. Only objects with a {@code where} are counted. */
  Map<String, Long> liveRows() {
    return liveRows;
  }

  private Outcome inspect(ReplicatedObject object, RunReport report) {
    try (Inspector inspector = runner.target().inspect()) {
      ObjectTable table = inspector.table(object.table());
      table.requireFreeWorkName();
      if (!table.exists()) {
        missing.add(object.table().name());
        table.assumeRecreated();
        checkPlannedLayout(table, report);
        return report.completed(null);
      }
      SchemaAligner.Alignment alignment =
          new SchemaAligner(object, runner.features(), report::warn)
              .prepare(table, workload.checkpoint(object));
      Checkpoint checkpoint = alignment.checkpoint();
      table.requireIdColumn();
      // This throws if the user may not read the table.
      table.isEmpty();
      foreignKeys.addAll(table.foreignKeys());
      warnOfProblems(object, table, checkpoint, report);
      if (object.settings().where() != null) {
        liveRows.put(object.name(), table.liveRows().count());
      }
      table.assume(alignment.change());
      checkPlannedLayout(table, report);
    }
    return report.completed(null);
  }

  /**
   * Warns if no view can have all the columns. Throws if another table has the name of the table's
   * copy, or a view blocks a change to it. The statements are built only for those checks.
   */
  private static void checkPlannedLayout(ObjectTable table, RunReport report) {
    table.viewWarning().ifPresent(report::warn);
    if (table.spec().hasCopy()) {
      table.followersStatements(/* anew= */ false);
    }
  }

  /**
   * Warns of the problems that the next sync will open. {@link Check} reports those that are open
   * already.
   */
  private void warnOfProblems(
      ReplicatedObject object, ObjectTable table, Checkpoint checkpoint, RunReport report) {
    List<Problem> stored = workload.problems(object);
    List<Problem> open = object.settings().openAmong(stored);
    List<Problem> found =
        ColumnProblems.findOpen(object, runner.features(), table, checkpoint, stored);
    found.stream()
        .filter(problem -> Problem.find(problem.kind(), open).isEmpty())
        .forEach(problem -> report.warn(foreseen(problem)));
    runner
        .features()
        .forEach(feature -> feature.checkTable(object, table, checkpoint, found, report::warn));
  }

  static String foreseen(Problem problem) {
    return "The next sync will record the problem " + problem;
  }

  private void warn(String message) {
    findings.add(Finding.note("tables", Level.WARNING, message));
  }
}
