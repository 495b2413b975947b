package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.PrivacyState;
import io.sfmirror.config.Config;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Treatment;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.privacy.ProtectionPlanner.Step;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.sync.DataPolicy.OrgContext;
import io.sfmirror.sync.OpenProblem;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.StoredCheckpoint;
import io.sfmirror.sync.Task;
import io.sfmirror.target.Follower;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a sync calls to apply the privacy rules and the erasures. Start reading here.
 *
 * <p>Before any row is read, {@link Decision} says what happens to each value, and {@link
 * ProtectingFilter} does that to the rows as they arrive. {@link Protector} does it to what was
 * stored before. {@link Erase} is the command. Both reach stored values only through a table's
 * {@link Follower}s.
 */
public final class Privacy implements DataPolicy {
  /** Makes a follower for the copies that a table has outside the database. */
  public interface OutsideCopies {
    Follower of(
        Config config,
        String object,
        LockedTable table,
        @Nullable Checkpoint checkpoint,
        Consumer<String> warnings);
  }

  private final Config config;
  private final Target target;
  private final List<OutsideCopies> outside;

  public Privacy(Config config, Target target, List<OutsideCopies> outside) {
    this.config = config;
    this.target = target;
    this.outside = outside;
  }

  Config config() {
    return config;
  }

  Target target() {
    return target;
  }

  @Nullable HashKey key() {
    return config.privacy().key();
  }

  Copies copiesOf(
      String object,
      LockedTable table,
      @Nullable Checkpoint checkpoint,
      Consumer<String> warnings) {
    Stream<Follower> others =
        outside.stream().map(copies -> copies.of(config, object, table, checkpoint, warnings));
    return new Copies(
        table, Stream.concat(target.followersOf(table, checkpoint).stream(), others).toList());
  }

  @Override
  public Protection protectionOf(
      ObjectDescription describe, ConfiguredObject object, OrgContext context) {
    return new Decision(config.privacy(), object, describe, context, /* readsRows= */ true)
        .resolve();
  }

  @Override
  public List<String> warnings(
      OrgContext context, List<ReplicatedObject> described, boolean sawAll) {
    List<String> warnings =
        new ArrayList<>(new RuleWarnings(config.privacy()).ofConfig(context, described, sawAll));
    warnings.addAll(new UnprotectedTables(config, target).warnings(context));
    return warnings;
  }

  @Override
  public List<String> warnings(
      ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint) {
    return new RuleWarnings(config.privacy()).ofColumns(object, table, checkpoint);
  }

  private ProtectionPlanner planner(ReplicatedObject object, Checkpoint checkpoint) {
    return ProtectionPlanner.of(object, key(), checkpoint);
  }

  @Override
  public List<Change> changes(ReplicatedObject object, Checkpoint checkpoint) {
    return planner(object, checkpoint).changes().stream()
        .map(step -> new Change(step.cells(), step.action(), step.endsProtection(), step.isHeld()))
        .toList();
  }

  @Override
  public boolean isUpToDate(ReplicatedObject object, Checkpoint checkpoint) {
    return changes(object, checkpoint).isEmpty()
        && withNotes(object, checkpoint, /* holdsDerivedValues= */ false).equals(checkpoint)
        && tasksOf(object).stream().noneMatch(task -> task.isDue(checkpoint));
  }

  @Override
  public List<Problem> pendingHolds(
      ReplicatedObject object, ReadOnlyTable table, Checkpoint checkpoint) {
    ProtectionPlanner planner = planner(object, checkpoint);
    List<Step> held = planner.withValuesIn(target.followersOf(table, checkpoint), Step::isHeld);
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
    Checkpoint checkpoint = StoredCheckpoint.toGoBy(object, locked.table(), stored);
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

  /** What is left of an erasure after its rows have gone does not hold back the table's changes. */
  private @Nullable Checkpoint finishErasures(LockedObject locked, @Nullable Checkpoint stored) {
    Copies copies = copiesOf(locked.object().name(), locked.table(), stored, locked.warnings());
    List<String> ids = copies.toErase();
    if (ids.isEmpty()) {
      return stored;
    }
    copies.erase(ids, stored);
    try {
      copies.finishErasing(ids);
    } catch (Failure e) {
      locked
          .warnings()
          .accept(
              "An erasure is not finished, and the next sync goes on with it. " + e.getMessage());
    }
    return locked.table().checkpoint();
  }

  private Protector.Result protect(
      LockedObject locked, ProtectionPlanner planner, boolean hasLostCheckpoint) {
    return new Protector(
            copiesOf(
                locked.object().name(), locked.table(), planner.checkpoint(), locked.warnings()),
            planner,
            hasLostCheckpoint,
            locked.warnings())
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

    Checkpoint after = withNotes(object, result.checkpoint(), !result.held().isEmpty());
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
  private Checkpoint withNotes(
      ReplicatedObject object, Checkpoint checkpoint, boolean holdsDerivedValues) {
    PrivacyState before = checkpoint.tableState().privacy();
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
        next = FillMarks.emptied(next, Cells.parse(cells).field());
      }
    }
    // Without rules, nothing has been found out about what an earlier release stored.
    boolean stillPredates =
        before.predatesDerivedFields() && (holdsDerivedValues || !config.privacy().hasRules());
    return next.with(
        next.tableState()
            .withPrivacy(
                new PrivacyState(
                    object.protection().watchedFields(),
                    waiting,
                    before.toRecheck(),
                    stillPredates)));
  }

  @Override
  public Checkpoint withRecheckDue(Checkpoint checkpoint) {
    return Recheck.dueFor(checkpoint, Set.copyOf(checkpoint.tableState().protectedColumns()));
  }

  @Override
  public List<Task> tasksOf(ReplicatedObject object) {
    return List.of(new Recheck(this, object));
  }

  @Override
  public Map<String, Failure> applyToUnsynced(List<ConfiguredObject> objects, OrgContext context) {
    return new UnsyncedTables(this, context).protect(objects);
  }

  @Override
  public void afterSync() {
    new ErasureFollowUp(this).run();
  }
}
