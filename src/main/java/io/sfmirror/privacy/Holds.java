package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection.Entry;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.privacy.ProtectionPlanner.Step;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.OpenProblem;
import io.sfmirror.sync.Problems;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes that wait for {@code accept}, as they destroy hashes or values, or expose what was
 * protected.
 */
final class Holds {
  private static final int MOST_NAMED = 30;

  private Holds() {}

  /** Empty without any cells. The command that accepts the hold is appended to the message. */
  private static Optional<Problem> hold(
      ProblemKind kind, String object, List<String> cells, String message) {
    return cells.isEmpty()
        ? Optional.empty()
        : Optional.of(Problem.of(kind, Extent.of(cells), message + kind.acceptCommand(object)));
  }

  /** Empty unless the config's key would have stored hashes cleared. */
  static Optional<Problem> ofKey(ObjectTable table, ProtectionPlanner planner) {
    List<String> fields = planner.hashedWithAnotherKey();
    if (fields.isEmpty() || (table.isEmpty() && table.copyTable().isEmpty())) {
      return Optional.empty();
    }
    return hold(
            ProblemKind.NEW_HASH_KEY,
            planner.checkpoint().object(),
            fields,
            "privacy.hashKey is not the key with which %s was hashed, so nothing is written to the table. A new key clears those hashes, for good in past versions and deleted rows. Put the former key back, or to change keys, run: "
                .formatted(String.join(", ", fields)))
        .map(hold -> hold.causedBy(requireNonNull(planner.key()).fingerprint()));
  }

  /** Empty unless the rules no longer give a column the protection that it has. */
  static Optional<Problem> ofLifting(ReplicatedObject object, ProtectionPlanner planner) {
    List<String> fields = namesOf(planner.lifted(object));
    return hold(
        ProblemKind.LIFTED_PROTECTION,
        object.name(),
        fields,
        "The privacy rules no longer protect %s as before, as after a change of the config or of a field's type. The former protection stays. Restore the rule, and restart any 'sfmirror run' that has an earlier config; or to have the values copied as the rules now say, run: "
            .formatted(String.join(", ", fields)));
  }

  static Optional<Problem> ofNewFields(ReplicatedObject object) {
    List<Entry> entries =
        object.protection().entries().values().stream()
            .filter(entry -> entry.hold() == ProblemKind.NEW_FIELD)
            .toList();
    List<String> reasons =
        entries.stream().map(entry -> entry.cells() + " " + entry.reason()).toList();
    return hold(
        ProblemKind.NEW_FIELD,
        object.name(),
        namesOf(entries),
        "These values may be personal data, so they are not copied yet: %s. The other fields go on. Give each a privacy rule or list it in privacy.allow; or to have them all copied as they are, run: "
            .formatted(abridged(reasons)));
  }

  /** For the steps that are held, and have values to clear or hash. */
  static Optional<Problem> ofDerivedValues(ProtectionPlanner planner, List<Step> held) {
    List<String> names = held.stream().map(step -> step.cells().toString()).toList();
    List<String> reasons =
        names.stream()
            .map(
                name ->
                    name + " " + requireNonNull(planner.protection().entries().get(name)).reason())
            .toList();
    return hold(
        ProblemKind.DERIVED_VALUES,
        planner.checkpoint().object(),
        names,
        "The table holds values that derive from protected fields: %s. It takes no new plain ones. To keep copying a field, list it in privacy.allow; or to have the stored values cleared or hashed, for good in past versions and deleted rows, run: "
            .formatted(abridged(reasons)));
  }

  private static String abridged(List<String> reasons) {
    return String.join("; ", reasons.stream().limit(MOST_NAMED).toList())
        + (reasons.size() > MOST_NAMED ? "; and " + (reasons.size() - MOST_NAMED) + " more" : "");
  }

  private static List<String> namesOf(List<Entry> entries) {
    return entries.stream().map(entry -> entry.cells().toString()).toList();
  }

  /**
   * The object's fields were chosen before the lock was taken. Throws if another run has protected
   * one of them since.
   */
  static void requireLiftingAccepted(
      ReplicatedObject object, ProtectionPlanner planner, Problems problems) {
    StoredFields now =
        new StoredFields(
            planner.checkpoint(), problems.find(ProblemKind.LIFTED_PROTECTION).stream().toList());
    for (Entry entry : planner.lifted(object)) {
      if (now.inForce(entry.cells()).isStrongerThan(entry.whenStored())) {
        throw new Failure(
            Code.TABLE_LOCKED,
            "Another run has just applied a privacy rule to " + entry.cells() + ".",
            "The next run goes on with it.");
      }
    }
  }

  /**
   * A checkpoint that is lost no longer says which columns are protected, or with which key. A hold
   * that was open when it was lost is then the only record, so this throws until that hold is
   * accepted or its cause is gone.
   */
  static void requireEarlierHoldsAccepted(
      ReplicatedObject object, @Nullable HashKey key, Problems problems) {
    Optional<Problem> held =
        Stream.of(
                problems
                    .find(ProblemKind.NEW_HASH_KEY)
                    .filter(hold -> key != null && hold.cause().equals(key.fingerprint())),
                problems
                    .find(ProblemKind.LIFTED_PROTECTION)
                    .filter(
                        hold ->
                            hold.extent().items().stream()
                                .anyMatch(
                                    cells ->
                                        object.describe().field(Cells.parse(cells).field()) != null
                                            && !object.protection().entries().containsKey(cells))))
            .flatMap(Optional::stream)
            .filter(hold -> !hold.isAccepted())
            .findFirst();
    if (held.isPresent()) {
      throw new OpenProblem(held.get());
    }
  }
}
