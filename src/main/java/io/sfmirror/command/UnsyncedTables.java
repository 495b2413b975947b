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
import io.sfmirror.report.LogContext;
import io.sfmirror.sync.Protector;
import io.sfmirror.sync.SchemaAligner;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the privacy rules to the tables that a sync otherwise leaves alone: those of objects that
 * are paused, not due yet, or no longer to be had from Salesforce.
 */
record UnsyncedTables(Workload workload, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(UnsyncedTables.class);

  /** Returns the workload, with a failure for each table that could not be protected. */
  Workload protect() {
    Set<String> synced =
        workload.objects().stream().map(object -> object.table().name()).collect(toSet());
    List<ConfiguredObject> others =
        workload.selected().stream()
            .filter(
                object ->
                    object.settings().privacy().hasRules()
                        && !synced.contains(object.table())
                        && workload.checkpoints().readable().containsKey(object.table()))
            .toList();
    if (others.isEmpty()) {
      return workload;
    }
    Map<String, StoredDescribe> describes;
    try (Inspector inspector = target.inspect()) {
      describes = inspector.describes(others.stream().map(ConfiguredObject::table).toList());
    }
    List<RuledOut> failed = new ArrayList<>();
    for (ConfiguredObject object : others) {
      StoredDescribe stored = describes.get(object.table());
      try {
        LogContext.log(
            List.of(object.name()),
            () -> protect(object, stored == null ? null : stored.describe()));
      } catch (Failure e) {
        failed.add(new RuledOut(object.name(), object.table(), /* named= */ true, e));
      }
    }
    return workload.replacing(
        failed.stream().map(RuledOut::name).collect(toSet()), List.of(), failed);
  }

  private void protect(ConfiguredObject object, @Nullable ObjectDescription describe) {
    Privacy privacy = object.settings().privacy();
    Checkpoint seen = requireNonNull(workload.checkpoints().readable().get(object.table()));
    if (new ProtectionPlanner(privacy, seen, describe, List.of()).changes().isEmpty()) {
      return;
    }
    target.prepare();
    Consumer<String> warnings = warning -> LOG.warn("{}: {}", object.name(), warning);
    ColumnNames columns =
        ColumnNames.remembered(
            workload.names(), describe == null ? List.of() : describe.fieldNames(), seen);
    try (LockedTable table =
        target.lock(TableSpec.withoutFields(object.name(), object.table(), columns), warnings)) {
      Checkpoint checkpoint = table.checkpoint();
      if (checkpoint != null && table.wasWrittenBySfmirror()) {
        SchemaAligner.requireSameCase(table, checkpoint, object.table());
        new Protector(table, new ProtectionPlanner(privacy, checkpoint, describe, List.of()))
            .applyChanges(warnings);
      }
    }
  }
}
