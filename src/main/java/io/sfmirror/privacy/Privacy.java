package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.config.Config;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Target;
import io.sfmirror.database.load.RowGate;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableNeeds;
import io.sfmirror.objects.Treatment;
import io.sfmirror.plan.Backfills;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.preflight.Workload;
import io.sfmirror.privacy.ProtectionPlanner.Step;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.OpenProblem;
import io.sfmirror.sync.PendingChange;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.StoredCheckpoint;
import io.sfmirror.sync.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sync calls to apply the privacy rules and the erasures. Start reading here.
 *
 * <p>Before any row is read, {@link ProtectionResolver} says what happens to each value, and {@link
 * ProtectingFilter} does that to the rows as they arrive. {@link Protector} does it to what was
 * stored before. {@link Erase} is the command. Both reach stored values only through a table's
 * {@link Follower}s.
 */
public record Privacy(Config config) implements Feature {

  @Nullable HashKey key() {
    return PrivacyConfig.of(config).key();
  }

  @Override
  public List<CheckpointSection.Type> sections() {
    return List.of(PrivacyState.TYPE);
  }

  @Override
  public List<StateTable<?>> stateTables() {
    return List.of(ErasuresTable.TABLE, ErasureLog.TABLE);
  }

  @Override
  public Optional<RowGate> gateOf(ObjectTable table) {
    return Optional.of(ErasedRecords.of(table));
  }

  @Override
  public List<String> tablesWithWork(Map<String, Checkpoint> checkpoints, Catalog catalog) {
    return ErasuresTable.withPendingWork(catalog.connection(), checkpoints.keySet());
  }

  @Override
  public void addNeeds(TableNeeds needs) {
    needs.addDetail(
        ProtectingFilter.of(
            needs.object().name(),
            needs.selection().describe(),
            needs.selection().protection().entries().values(),
            key()));
  }

  @Override
  public Optional<Protection> protectionOf(
      ObjectDescription describe, ConfiguredObject object, OrgContext context) {
    return Optional.of(
        new ProtectionResolver(
                PrivacyConfig.of(config), object, describe, context, /* readsRows= */ true)
            .resolve());
  }

  @Override
  public List<String> configWarnings(
      OrgContext context,
      List<ReplicatedObject> described,
      boolean sawAll,
      @Nullable Target target) {
    List<String> warnings =
        new ArrayList<>(
            new RuleWarnings(PrivacyConfig.of(config)).ofConfig(context, described, sawAll));
    if (target != null) {
      warnings.addAll(new UnprotectedTables(config, target).warnings(context));
    }
    return warnings;
  }

  @Override
  public Checkpoint planAlignment(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      Consumer<String> warnings) {
    new RuleWarnings(PrivacyConfig.of(config))
        .ofColumns(object, table, checkpoint)
        .forEach(warnings);
    return checkpoint;
  }

  private ProtectionPlanner planner(ReplicatedObject object, Checkpoint checkpoint) {
    return ProtectionPlanner.of(object, key(), checkpoint);
  }

  @Override
  public List<PendingChange> pendingChanges(ReplicatedObject object, Checkpoint checkpoint) {
    return planner(object, checkpoint).changes().stream()
        .map(
            step ->
                new PendingChange(
                    step.cells(), step.action(), step.endsProtection(), step.isHeld()))
        .toList();
  }

  @Override
  public boolean isUpToDate(SyncPlan plan, ObjectTable table) {
    ReplicatedObject object = plan.object();
    Checkpoint checkpoint = plan.checkpoint();
    return pendingChanges(object, checkpoint).isEmpty()
        && withPrivacyState(object, checkpoint, /* holdsDerivedValues= */ false).equals(checkpoint)
        && tasksOf(object).stream().noneMatch(task -> task.isDue(checkpoint));
  }

  @Override
  public List<Problem> pendingHolds(
      ReplicatedObject object, ObjectTable table, Checkpoint checkpoint) {
    ProtectionPlanner planner = planner(object, checkpoint);
    List<Step> held = planner.withValuesIn(table.followers(checkpoint), Step::isHeld);
    return Stream.of(
            Holds.ofKey(table, planner),
            Holds.ofLifting(object, planner),
            Holds.ofNewFields(object),
            Holds.ofDerivedValues(planner, held))
        .flatMap(Optional::stream)
        .toList();
  }

  @Override
  public @Nullable Checkpoint beforeAligning(LockedObject locked, @Nullable Checkpoint found) {
    ReplicatedObject object = locked.object();
    Checkpoint stored = finishErasures(locked, found);
    Checkpoint checkpoint = StoredCheckpoint.effective(object, locked.table(), stored);
    if (stored == null) {
      Holds.requireEarlierHoldsAccepted(object, key(), locked.problems());
    }
    Optional<Problem> newKey =
        Holds.ofKey(locked.table(), planner(object, checkpoint))
            .filter(locked.problems()::raiseAndCheckHeld);
    if (newKey.isPresent()) {
      throw new OpenProblem(newKey.get());
    }
    Holds.requireLiftingAccepted(object, planner(object, checkpoint), locked.problems());
    // The hold is the only record of a waiting field, so it comes before any checkpoint that has
    // seen the field.
    Holds.ofNewFields(object).ifPresent(locked.problems()::raise);
    if (!checkpoint.equals(stored) || !locked.table().wasWrittenBySfmirror()) {
      return stored;
    }
    // No rows are about to be written yet, so the planner is given no replicated fields.
    return protect(
            locked,
            new ProtectionPlanner(object.protection(), key(), checkpoint, List.of()),
            /* hasLostCheckpoint= */ false)
        .checkpoint();
  }

  /**
   * Once the rows have gone, a failure to remove a file is only a warning, and the sync goes on.
   */
  private @Nullable Checkpoint finishErasures(LockedObject locked, @Nullable Checkpoint stored) {
    Copies copies = Copies.of(locked.table(), stored);
    List<String> ids = copies.toErase();
    if (ids.isEmpty()) {
      return stored;
    }
    copies.erase(ids, stored);
    try {
      copies.finishErasing(ids);
    } catch (Failure e) {
      locked.warn(
          "An erasure is not finished, and the next sync goes on with it. " + e.getMessage());
    }
    return locked.table().checkpoint();
  }

  private Protector.Result protect(
      LockedObject locked, ProtectionPlanner planner, boolean hasLostCheckpoint) {
    return new Protector(
            Copies.of(locked.table(), planner.checkpoint()),
            planner,
            hasLostCheckpoint,
            locked::warn)
        .applyChanges();
  }

  @Override
  public Checkpoint afterAligning(
      LockedObject locked, Checkpoint before, boolean hasLostCheckpoint) {
    ReplicatedObject object = locked.object();
    Problems problems = locked.problems();
    ProtectionPlanner planner = planner(object, before);
    Protector.Result result = protect(locked, planner, hasLostCheckpoint);
    Optional<Problem> lifting = Holds.ofLifting(object, planner(object, result.checkpoint()));

    Checkpoint after = withPrivacyState(object, result.checkpoint(), !result.held().isEmpty());
    if (problems.has(ProblemKind.LIFTED_PROTECTION) && lifting.isEmpty()) {
      // While the config had no key, the plain values of a restored backup could not be hashed.
      after = withRecheckDue(after);
    }
    if (!after.equals(result.checkpoint())) {
      locked.table().save(after);
    }

    problems.close(ProblemKind.NEW_HASH_KEY);
    if (!Holds.ofLifting(object, planner)
        .map(Problem::extent)
        .equals(lifting.map(Problem::extent))) {
      // The acceptance is used up. It must not cover the same field another time.
      problems.close(ProblemKind.LIFTED_PROTECTION);
    }
    problems.set(ProblemKind.LIFTED_PROTECTION, lifting);
    problems.set(ProblemKind.NEW_FIELD, Holds.ofNewFields(object));
    problems.set(ProblemKind.DERIVED_VALUES, Holds.ofDerivedValues(planner, result.held()));
    return after;
  }

  /**
   * The checkpoint with what the next decision has to know. History rows that no longer wait are
   * back-filled.
   */
  private Checkpoint withPrivacyState(
      ReplicatedObject object, Checkpoint checkpoint, boolean holdsDerivedValues) {
    PrivacyState before = PrivacyState.of(checkpoint);
    Set<String> waiting =
        object.protection().entries().values().stream()
            .filter(
                entry ->
                    entry.hold() == ProblemKind.NEW_FIELD
                        && entry.onArrival() != Treatment.NONE
                        && !entry.cells().isWholeColumn())
            .map(entry -> entry.cells().toString())
            .collect(toSet());
    Checkpoint next = checkpoint;
    for (String cells : before.waitingRows()) {
      if (!waiting.contains(cells)) {
        next = Backfills.emptied(next, Cells.parse(cells).field());
      }
    }
    // Without rules, nothing has been found out about what an earlier release stored.
    boolean stillPredates =
        before.predatesDerivedFields()
            && (holdsDerivedValues || !PrivacyConfig.of(config).hasRules());
    return new PrivacyState(
            object.protection().watchedFields(), waiting, before.toRecheck(), stillPredates)
        .storedIn(next);
  }

  @Override
  public Checkpoint withChecksDue(Checkpoint checkpoint, SyncPlan plan) {
    return plan.distrustsTable() ? withRecheckDue(checkpoint) : checkpoint;
  }

  /** For a table to which something else may have written. */
  private static Checkpoint withRecheckDue(Checkpoint checkpoint) {
    return PlainValueCheck.dueFor(
        checkpoint, Set.copyOf(checkpoint.tableState().protectedColumns()));
  }

  @Override
  public List<Task> tasksOf(ReplicatedObject object) {
    return List.of(new PlainValueCheck(this, object));
  }

  /**
   * The rules also reach the tables of objects that are paused, not due yet, or no longer to be had
   * from Salesforce.
   */
  @Override
  public Map<String, Failure> beforeSync(Workload workload, Target target) {
    Set<String> synced =
        workload.objects().stream().map(object -> object.table().name()).collect(toSet());
    return new UnsyncedTables(this, target, workload.protections().context())
        .protect(
            workload.selected().stream()
                .filter(object -> !synced.contains(object.table()))
                .toList());
  }

  @Override
  public boolean allowsCommitBetweenRuns(LockedObject locked, Checkpoint checkpoint) {
    return ErasedRecords.of(locked.table()).pending().isEmpty();
  }

  @Override
  public void afterSync(Target target) {
    new ErasureFollowUp(this, target).run();
  }

  @Override
  public void checkTable(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      List<Problem> foreseen,
      Consumer<String> warnings) {
    if (Problem.find(ProblemKind.NEW_HASH_KEY, foreseen).isPresent()) {
      return;
    }
    List<PendingChange> steps = pendingChanges(object, checkpoint);
    Function<PendingChange, String> column =
        step -> step.cells().named(table.columnNames().of(step.cells().field()));
    List<String> plain = steps.stream().filter(PendingChange::endsProtection).map(column).toList();
    if (!plain.isEmpty()) {
      warnings.accept(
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
      warnings.accept(
          "The table still holds data from before the present privacy rules, which the next sync"
              + " clears or hashes: "
              + String.join(", ", columns)
              + ".");
    }
  }

  @Override
  public List<PlannedStep> stepsBeforeReads(
      Attempt attempt, ObjectTable table, Checkpoint checkpoint) {
    return pendingChanges(attempt.object(), checkpoint).stream()
        .filter(
            step ->
                step.action() != PendingChange.Action.NONE
                    && !step.isHeld()
                    && table.hasColumn(step.cells().field()))
        .map(
            step ->
                PlannedStep.of(
                    "protect",
                    "the privacy rules have changed, so any stored values of "
                        + step.cells()
                        + " are "
                        + (step.action() == PendingChange.Action.HASH ? "hashed" : "cleared"),
                    List.of()))
        .toList();
  }
}
