package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.Follower;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Preflight.Tables;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.StoredCheckpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Creates the empty tables. Everything is checked before the first one is touched. */
public record Init(ObjectRunner runner) {
  /** What to do about a table that exists. */
  public enum Existing {
    REFUSE,
    KEEP,
    /** Its versions stay. */
    DROP,
    DROP_WITH_HISTORY;

    boolean drops() {
      return this == DROP || this == DROP_WITH_HISTORY;
    }
  }

  /**
   * One object's table.
   *
   * @param action created, recreated, exists or none
   * @param statements the DDL
   */
  public record Result(Outcome outcome, String action, int columns, List<String> statements)
      implements Report {
    static Result untouched(Outcome outcome) {
      return new Result(outcome, "none", 0, List.of());
    }
  }

  private record Planned(String action, List<String> statements) {}

  public List<Result> run(ObjectFilter filter, Existing existing, boolean dryRun) {
    Workload workload =
        runner
            .preflight()
            .run(
                new Preflight.Request(
                    filter, existing.drops() ? Tables.RECREATE : Tables.CREATE_MISSING));

    Map<String, Planned> plans = plan(workload.objects(), existing);
    if (!dryRun) {
      runner.target().prepare();
    }
    Function<Attempt, Result> work =
        attempt -> {
          RunReport report = attempt.report();
          ReplicatedObject object = attempt.object();
          Planned plan = requireNonNull(plans.get(object.name()));
          if (!plan.statements().isEmpty()) {
            attempt
                .features()
                .forEach(feature -> feature.initWarnings(object).forEach(report::warn));
            object.unknownTypesAmong(object.fields()).forEach(report::warn);
          }
          if (!plan.statements().isEmpty() && !dryRun) {
            create(object, existing, report);
            attempt.source().abandonLoad(workload.checkpoint(object));
          }
          return new Result(
              report.completed(null),
              plan.action(),
              object.table().fieldsWithColumns().size(),
              plan.statements());
        };
    return runner.runAll(
        workload,
        object ->
            runner.run(workload, object, work, (report, outcome) -> Result.untouched(outcome)),
        Result::untouched);
  }

  /** By object name. Throws if any table is in the way. */
  private Map<String, Planned> plan(List<ReplicatedObject> objects, Existing existing) {
    Map<String, Planned> plans = new HashMap<>();
    List<String> present = new ArrayList<>();
    try (Inspector inspector = runner.target().inspect()) {
      inspector.readCatalog(objects.stream().map(ReplicatedObject::table).toList());
      for (ReplicatedObject object : objects) {
        ObjectTable table = inspector.table(object.table());
        if (table.exists() && !existing.drops()) {
          present.add(object.table().name());
          plans.put(object.name(), new Planned("exists", List.of()));
        } else {
          table.requireFreeWorkName();
          List<String> statements =
              new ArrayList<>(plans.isEmpty() ? inspector.schemaStatements() : List.of());
          statements.addAll(table.recreateStatements());
          String action = table.exists() ? "recreated" : "created";
          if (object.table().hasCopy() || existing == Existing.DROP_WITH_HISTORY) {
            table.assumeRecreated();
            statements.addAll(table.followersStatements(existing == Existing.DROP_WITH_HISTORY));
          }
          plans.put(object.name(), new Planned(action, statements));
        }
      }
    }
    if (existing == Existing.REFUSE && !present.isEmpty()) {
      throw Failure.usage(
          "Already in the database: " + String.join(", ", present) + ". Nothing was changed.",
          "Use --if-not-exists to create only the missing tables, or --drop to recreate them.");
    }
    return plans;
  }

  private void create(ReplicatedObject object, Existing existing, RunReport report) {
    try (LockedTable table = runner.target().lock(object.table(), report::warn)) {
      if (table.exists() && !existing.drops()) {
        // Another run has created it in the meantime.
        return;
      }
      TableState kept = StoredCheckpoint.keptAfterDrop(object, checkpointIfReadable(table));
      if (existing == Existing.DROP_WITH_HISTORY) {
        for (Follower follower : table.followers(null)) {
          kept = follower.drop(kept);
        }
      }
      // The checkpoint is reset first. If the run died after the drop, the old one would claim that
      // the new table has been loaded.
      table.save(Checkpoint.fresh(object.name(), Map.of()).with(kept));
      table.drop();
      new Problems(table.problems(), object.settings(), /* isUpgrade= */ false).closeAllButHolds();
      table.apply(table.alignment(false, List.of()));
      table.alignFollowers();
      table.publishFields();
      table.save(
          Checkpoint.fresh(object.name(), object.fieldSignatures())
              .with(
                  kept.withColumns(
                      table.columnNames().addedTo(Map.of(), object.table().fieldsWithColumns()))));
    }
  }

  /** Null for a damaged checkpoint, which must not stop init, as init is about to replace it. */
  private static @Nullable Checkpoint checkpointIfReadable(LockedTable table) {
    try {
      return table.checkpoint();
    } catch (Failure e) {
      if (e.scope() != Failure.Scope.OBJECT) {
        throw e;
      }
      return null;
    }
  }
}
