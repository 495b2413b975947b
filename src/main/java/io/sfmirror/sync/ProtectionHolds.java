package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Privacy;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.ProtectionPlanner;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.target.ReadOnlyTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Holds the changes of privacy rules that destroy hashes, or that expose what was protected. */
public final class ProtectionHolds {
  private ProtectionHolds() {}

  /** Empty unless the config's key would have stored hashes cleared. */
  static Optional<Problem> ofKey(ReadOnlyTable table, ProtectionPlanner planner) {
    List<String> fields = planner.hashedWithAnotherKey();
    if (fields.isEmpty() || (table.isEmpty() && !table.hasVersions())) {
      return Optional.empty();
    }
    return Optional.of(
        Problem.of(
                ProblemKind.NEW_HASH_KEY,
                Extent.of(fields),
                "privacy.hashKey is not the key with which %s was hashed, so nothing is written to the table. A new key clears those hashes, for good in past versions and deleted rows. Put the former key back, or to change keys, run: %s"
                    .formatted(
                        String.join(", ", fields),
                        ProblemKind.NEW_HASH_KEY.acceptCommand(planner.checkpoint().object())))
            .causedBy(requireNonNull(planner.privacy().key()).fingerprint()));
  }

  /** Raises the problem of a new key, and returns it unless it is accepted. */
  public static Optional<Problem> raiseIfKeyChanged(
      ReadOnlyTable table, ProtectionPlanner planner, Problems problems) {
    return ofKey(table, planner).filter(problems::raiseAndCheckHeld);
  }

  /** Throws while a new key is held. */
  static void requireKeyAccepted(
      ReadOnlyTable table, ProtectionPlanner planner, Problems problems) {
    Optional<Problem> held = raiseIfKeyChanged(table, planner, problems);
    if (held.isPresent()) {
      throw new OpenProblem(held.get());
    }
  }

  /** Empty unless the rules no longer give a column the protection that it has. */
  static Optional<Problem> ofLifting(ReplicatedObject object, Checkpoint checkpoint) {
    List<String> fields = ProtectionPlanner.lifted(object, checkpoint);
    return fields.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                ProblemKind.LIFTED_PROTECTION,
                Extent.of(fields),
                "The privacy rules no longer protect %s as before, as after a change of the config or of a field's type. The former protection stays. Restore the rule, and restart any 'sfmirror run' that has an earlier config; or to have the values copied as the rules now say, run: %s"
                    .formatted(
                        String.join(", ", fields),
                        ProblemKind.LIFTED_PROTECTION.acceptCommand(object.name()))));
  }

  /**
   * The object's fields were chosen before the lock was taken. Throws if another run has protected
   * one of them since.
   */
  static void requireLiftingAccepted(
      ReplicatedObject object, Checkpoint checkpoint, Problems problems) {
    List<String> accepted =
        problems
            .find(ProblemKind.LIFTED_PROTECTION)
            .map(Problem::accepted)
            .map(Extent::items)
            .orElse(List.of());
    Map<String, Privacy.Treatment> stored = checkpoint.tableState().protectedFields();
    for (String name : ProtectionPlanner.lifted(object, checkpoint)) {
      Privacy.Treatment chosen =
          object
              .settings()
              .privacy()
              .treatmentOf(object.describe(), requireNonNull(object.describe().field(name)));
      if (chosen != stored.get(name) && !accepted.contains(name)) {
        throw new Failure(
            Code.TABLE_LOCKED,
            "Another run has just applied a privacy rule to " + name + ".",
            "The next run goes on with it.");
      }
    }
  }

  /**
   * A checkpoint that is lost no longer says which columns are protected, or with which key. A hold
   * that was open when it was lost is then the only record, so this throws until that hold is
   * accepted or its cause is gone.
   */
  static void requireEarlierHoldsAccepted(ReplicatedObject object, Problems problems) {
    Privacy privacy = object.settings().privacy();
    Optional<Problem> held =
        Stream.of(
                problems
                    .find(ProblemKind.NEW_HASH_KEY)
                    .filter(
                        hold ->
                            privacy.key() != null
                                && hold.cause().equals(privacy.key().fingerprint())),
                problems
                    .find(ProblemKind.LIFTED_PROTECTION)
                    .filter(
                        hold ->
                            object.describe().fields().stream()
                                .anyMatch(
                                    field ->
                                        hold.extent().items().contains(field.name())
                                            && privacy.treatmentOf(object.describe(), field)
                                                == Privacy.Treatment.NONE)))
            .flatMap(Optional::stream)
            .filter(hold -> !hold.isAccepted())
            .findFirst();
    if (held.isPresent()) {
      throw new OpenProblem(held.get());
    }
  }

  /** Once the rules have been applied, which turned the first checkpoint into the second. */
  static void afterApplying(
      ReplicatedObject object, Checkpoint before, Checkpoint after, Problems problems) {
    problems.close(ProblemKind.NEW_HASH_KEY);
    if (!ProtectionPlanner.lifted(object, before).equals(ProtectionPlanner.lifted(object, after))) {
      // The acceptance is used up. It must not cover the same field another time.
      problems.close(ProblemKind.LIFTED_PROTECTION);
    }
    problems.set(ProblemKind.LIFTED_PROTECTION, ofLifting(object, after));
  }
}
