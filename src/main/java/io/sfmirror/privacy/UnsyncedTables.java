package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Target;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.LogContext;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.StoredCheckpoint;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the privacy rules to the tables that a sync otherwise leaves alone: those of objects that
 * are paused, not due yet, or no longer to be had from Salesforce.
 */
record UnsyncedTables(Privacy privacy, Target target, OrgContext context) {
  private static final Logger LOG = LoggerFactory.getLogger(UnsyncedTables.class);

  /** Returns the failures, by table name. */
  Map<String, Failure> protect(List<ConfiguredObject> objects) {
    PrivacyConfig rules = PrivacyConfig.of(privacy.config());
    Map<String, Checkpoint> checkpoints = context.checkpoints().includingDropped();
    List<ConfiguredObject> stored =
        objects.stream()
            .filter(object -> checkpoints.containsKey(object.table()))
            .filter(
                object ->
                    rules.hasRules()
                        || StoredFields.of(object, context.checkpoints()).hasProtection())
            .toList();
    Map<String, Failure> failures = new TreeMap<>();
    if (stored.isEmpty()) {
      return failures;
    }
    Map<ConfiguredObject, Protection> decided = new LinkedHashMap<>();
    Map<String, StoredDescribe> describes;
    try (Inspector inspector = target.inspect()) {
      describes = inspector.describes(stored.stream().map(ConfiguredObject::table).toList());
      OrgContext withStoredParents =
          new OrgContext(
              context.org(), context.configured(), context.checkpoints(), storedParents(inspector));
      for (ConfiguredObject object : stored) {
        ObjectDescription describe = describeIn(describes, object);
        ProtectionResolver decision =
            new ProtectionResolver(
                rules, object, describe, withStoredParents, /* readsRows= */ false);
        decided.put(object, decision.resolve());
      }
    }
    decided.forEach(
        (object, protection) -> {
          try {
            LogContext.log(
                List.of(object.name()),
                () ->
                    protect(
                        object,
                        requireNonNull(checkpoints.get(object.table())),
                        describeIn(describes, object),
                        protection));
          } catch (Failure e) {
            failures.put(object.table(), e);
          }
        });
    return failures;
  }

  private static @Nullable ObjectDescription describeIn(
      Map<String, StoredDescribe> byTable, ConfiguredObject object) {
    return Optional.ofNullable(byTable.get(object.table()))
        .map(StoredDescribe::describe)
        .orElse(null);
  }

  /**
   * No API call is spent on these objects, so their parents' describes are those that this run or
   * an earlier one has fetched.
   */
  private Describes storedParents(Inspector inspector) {
    Map<String, Optional<ObjectDescription>> found = new HashMap<>();
    return name ->
        found
            .computeIfAbsent(
                name,
                parent ->
                    Optional.ofNullable(context.describes().find(parent))
                        .or(() -> latestStoredDescribe(parent, inspector)))
            .orElse(null);
  }

  /** It may be stored for its own table, or as a parent. */
  private Optional<ObjectDescription> latestStoredDescribe(String object, Inspector inspector) {
    Stream<ConfiguredObject> asParent =
        context.org().stream()
            .filter(summary -> summary.name().equals(object))
            .map(
                summary ->
                    ConfiguredObject.parent(summary, privacy.config().defaults(), target.names()));
    List<String> tables =
        Stream.concat(
                context.configured().stream()
                    .filter(configured -> configured.name().equals(object)),
                asParent)
            .map(ConfiguredObject::table)
            .toList();
    return inspector.describes(tables).values().stream()
        .max(Comparator.comparing(StoredDescribe::describedAt))
        .map(StoredDescribe::describe);
  }

  private void protect(
      ConfiguredObject object,
      Checkpoint seen,
      @Nullable ObjectDescription describe,
      Protection protection) {
    List<Problem> known = context.checkpoints().problemsOf(object.table());
    boolean isHeldAlready = Problem.find(ProblemKind.DERIVED_VALUES, known).isPresent();
    boolean hasWork =
        new ProtectionPlanner(protection, privacy.key(), seen, List.of())
            .changes().stream().anyMatch(step -> !step.isHeld() || !isHeldAlready);
    if (!hasWork && Problem.find(ProblemKind.NEW_HASH_KEY, known).isEmpty()) {
      return;
    }

    target.prepare();
    Consumer<String> warnings = warning -> LOG.warn("{}: {}", object.name(), warning);
    ColumnNames columns =
        ColumnNames.remembered(
            target.names(), describe == null ? List.of() : describe.fieldNames(), seen);
    try (LockedTable table =
        target.lock(TableSpec.withoutFields(object.name(), object.table(), columns), warnings)) {
      Checkpoint checkpoint = table.checkpoint();
      // A dropped table may have left its versions and files behind.
      if (checkpoint == null || (table.exists() && !table.wasWrittenBySfmirror())) {
        return;
      }
      StoredCheckpoint.requireSameCase(table, checkpoint, object.table());
      ProtectionPlanner planner =
          new ProtectionPlanner(protection, privacy.key(), checkpoint, List.of());
      Problems problems = new Problems(table.problems(), object.settings(), /* isUpgrade= */ false);
      Optional<Problem> hold = Holds.ofKey(table, planner).filter(problems::raiseAndCheckHeld);
      if (hold.isEmpty()) {
        Protector.Result result =
            new Protector(
                    Copies.of(table, checkpoint), planner, /* hasLostCheckpoint= */ false, warnings)
                .applyChanges();
        hold = Holds.ofDerivedValues(planner, result.held());
        problems.close(ProblemKind.NEW_HASH_KEY);
        problems.set(ProblemKind.DERIVED_VALUES, hold);
      }
      hold.ifPresent(problem -> warnings.accept(problem.toString()));
    }
  }
}
