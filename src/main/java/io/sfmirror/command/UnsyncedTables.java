package io.sfmirror.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.command.Workload.RuledOut;
import io.sfmirror.config.Privacy;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.ProtectionPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.LogContext;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.ProtectionHolds;
import io.sfmirror.sync.Protector;
import io.sfmirror.sync.StoredCheckpoint;
import io.sfmirror.sync.StoredFiles;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the privacy rules and any unfinished erasures to the tables that a sync otherwise leaves
 * alone: those of objects that are paused, not due yet, or no longer to be had from Salesforce.
 */
record UnsyncedTables(Workload workload, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(UnsyncedTables.class);

  /** Returns the workload, with a failure for each table that could not be protected. */
  Workload protect() {
    Map<String, Checkpoint> checkpoints = workload.checkpoints().withStoredValues();
    List<ConfiguredObject> others = toLookAt(checkpoints.keySet());
    if (others.isEmpty()) {
      return workload;
    }
    List<String> tables = others.stream().map(ConfiguredObject::table).toList();
    Map<String, StoredDescribe> describes;
    List<String> toErase;
    try (Inspector inspector = target.inspect()) {
      describes =
          others.stream().anyMatch(object -> object.settings().privacy().hasRules())
              ? inspector.describes(tables)
              : Map.of();
      toErase = inspector.withUnfinishedErasures(tables);
    }
    List<RuledOut> failed = new ArrayList<>();
    for (ConfiguredObject object : others) {
      StoredDescribe stored = describes.get(object.table());
      // One that is merely not due may be busy, and finishes its erasures in its own turn.
      boolean erases = toErase.contains(object.table()) && isRuledOut(object);
      try {
        LogContext.log(
            List.of(object.name()),
            () ->
                protect(
                    object,
                    requireNonNull(checkpoints.get(object.table())),
                    stored == null ? null : stored.describe(),
                    erases));
      } catch (Failure e) {
        failed.add(new RuledOut(object.name(), object.table(), /* named= */ true, e));
      }
    }
    return workload.replacing(
        failed.stream().map(RuledOut::name).collect(toSet()), List.of(), failed);
  }

  private List<ConfiguredObject> toLookAt(Set<String> stored) {
    Set<String> synced =
        workload.objects().stream().map(object -> object.table().name()).collect(toSet());
    return workload.selected().stream()
        .filter(object -> !synced.contains(object.table()) && stored.contains(object.table()))
        .filter(object -> object.settings().privacy().hasRules() || isRuledOut(object))
        .toList();
  }

  private boolean isRuledOut(ConfiguredObject object) {
    return workload.ruledOut().stream().anyMatch(other -> other.table().equals(object.table()));
  }

  private void protect(
      ConfiguredObject object,
      Checkpoint seen,
      @Nullable ObjectDescription describe,
      boolean erases) {
    Privacy privacy = object.settings().privacy();
    boolean hasKeyHold =
        Problem.find(ProblemKind.NEW_HASH_KEY, workload.checkpoints().problemsOf(object.table()))
            .isPresent();
    if (!erases
        && !hasKeyHold
        && new ProtectionPlanner(privacy, seen, describe, List.of()).changes().isEmpty()) {
      return;
    }
    target.prepare();
    Consumer<String> warnings = warning -> LOG.warn("{}: {}", object.name(), warning);
    ColumnNames columns =
        ColumnNames.remembered(
            workload.names(), describe == null ? List.of() : describe.fieldNames(), seen);
    try (LockedTable table =
        target.lock(TableSpec.withoutFields(object.name(), object.table(), columns), warnings)) {
      if (erases) {
        StoredFiles.removeErased(table, object.settings().s3(), warnings);
      }
      Checkpoint checkpoint = table.checkpoint();
      // A dropped table may have left its versions and files behind.
      if (checkpoint != null && (table.wasWrittenBySfmirror() || !table.exists())) {
        StoredCheckpoint.requireSameCase(table, checkpoint, object.table());
        ProtectionPlanner planner = new ProtectionPlanner(privacy, checkpoint, describe, List.of());
        Problems problems =
            new Problems(table.problems(), object.settings(), /* isUpgrade= */ false);
        Optional<Problem> held = ProtectionHolds.raiseIfKeyChanged(table, planner, problems);
        if (held.isPresent()) {
          warnings.accept(held.get().toString());
        } else {
          new Protector(table, planner, /* hasLostCheckpoint= */ false)
              .applyChanges(object.settings().s3(), warnings);
          problems.close(ProblemKind.NEW_HASH_KEY);
        }
      }
    }
  }
}
