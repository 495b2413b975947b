package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.Scrub;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.privacy.ProtectionPlanner.Step;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.PendingChange.Action;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies new rules, or a new key, to the values that a table and its followers already hold.
 *
 * @param hasLostCheckpoint whether the table is sfmirror's own, so that its columns may be hashed
 *     although the new checkpoint does not say so
 */
record Protector(
    Copies copies,
    ProtectionPlanner planner,
    boolean hasLostCheckpoint,
    Consumer<String> warnings) {
  /** The checkpoint that has been saved, and the steps that wait for their hold to be accepted. */
  record Result(Checkpoint checkpoint, List<Step> held) {}

  Result applyChanges() {
    List<Step> all = planner.changes();
    List<Step> withValues = planner.withValuesIn(copies.followers(), any -> true);
    List<Step> held = withValues.stream().filter(Step::isHeld).toList();
    List<Step> steps = all.stream().filter(step -> !held.contains(step)).toList();
    if (steps.isEmpty()) {
      return new Result(planner.checkpoint(), held);
    }
    List<Step> toClear =
        steps.stream()
            .filter(
                step ->
                    withValues.contains(step) && (step.action() == Action.CLEAR || isWidened(step)))
            .toList();
    List<Step> toHash =
        steps.stream()
            .filter(step -> withValues.contains(step) && !toClear.contains(step))
            .toList();

    Checkpoint cleared =
        afterClearing(steps.stream().filter(step -> !toHash.contains(step)).toList(), toClear);
    List<String> changing =
        steps.stream()
            .filter(step -> step.action() != Action.NONE)
            .map(step -> step.cells().field())
            .distinct()
            .toList();
    copies.scrub(
        new Scrub(
            changing, toClear.stream().map(planner::cellsChangedBy).distinct().toList(), null),
        () -> cleared);
    copies.table().endHashing(toClear.stream().map(step -> step.cells().field()).toList());
    report(
        "For a new privacy rule or key, the stored values were cleared in",
        toClear.stream().filter(step -> !step.endsProtection()));

    Checkpoint hashed = hashAll(toHash, cleared);
    report("For a new privacy rule or key, the stored values were hashed in", toHash.stream());
    report(
        "No longer excluded or hashed, so plain values are copied into",
        steps.stream().filter(Step::endsProtection));
    return new Result(hashed, held);
  }

  /** Whether its whole column is cleared, and then read again. */
  private boolean isWidened(Step step) {
    return !planner.cellsChangedBy(step).equals(step.cells());
  }

  private Checkpoint afterClearing(List<Step> steps, List<Step> toClear) {
    Checkpoint checkpoint = requireNonNull(Copies.withoutError(planner.checkpoint()));
    for (Step step : steps) {
      checkpoint = marked(checkpoint, step);
      // Rows that stay empty need no back-fill. Rows that were empty do, and nothing else shows
      // that, as their column was replicated all along.
      boolean staysEmpty =
          TableState.EMPTY.equals(step.mark()) && !step.cells().isWholeColumn() && !isWidened(step);
      boolean wasEmpty = step.action() == Action.NONE && !step.cells().isWholeColumn();
      if ((toClear.contains(step) || wasEmpty) && !staysEmpty) {
        checkpoint = copies.emptied(checkpoint, step.cells().field());
      }
    }
    return checkpoint;
  }

  /** Text columns come first. The others have to change their type, which a view can block. */
  private Checkpoint hashAll(List<Step> steps, Checkpoint before) {
    List<Step> ordered =
        steps.stream().sorted(Comparator.comparing(Protector::changesType)).toList();
    Checkpoint checkpoint = before;
    for (int i = 0; i < ordered.size(); i++) {
      try {
        checkpoint = hash(ordered.get(i), checkpoint);
      } catch (Failure e) {
        report("Hashing did not finish, so plain values remain in", ordered.stream().skip(i));
        throw e;
      }
    }
    return checkpoint;
  }

  private static boolean changesType(Step step) {
    return step.cells().isWholeColumn() && !step.kind().isText();
  }

  /**
   * A value that already looks like a hash needs care, as it may be one, or a plain value of that
   * form:
   *
   * <pre>
   *                     hashes may be there    they cannot be
   * in a row            keep, and read again   clear, and read again
   * in a past version   keep                   hash
   * </pre>
   *
   * <p>A column is also read again if it is not text, as it may have rounded its values, or if
   * another tool filled it, which may have hashed them in its own way.
   */
  private Checkpoint hash(Step step, Checkpoint before) {
    String field = step.cells().field();
    // Rules for different rows of one column can overlap.
    boolean isHashedInSomeRows =
        !step.cells().isWholeColumn()
            || before.tableState().protectedColumns().stream()
                .anyMatch(
                    key ->
                        Cells.parse(key).field().equalsIgnoreCase(field)
                            && before.tableState().isHashed(key));
    boolean mayHaveHashes =
        copies.table().beginHashing(field) || hasLostCheckpoint || isHashedInSomeRows;
    AtomicBoolean needsRefill = new AtomicBoolean(changesType(step) || before.position() == null);
    Function<String, @Nullable String> hash = hasherFor(step, planner);
    Scrub.Hasher hasher =
        (value, canBeReadAgain) -> {
          if (!HashKey.looksLikeHash(value)) {
            return hash.apply(value);
          }
          if (canBeReadAgain) {
            needsRefill.set(true);
            return mayHaveHashes ? value : null;
          }
          // A new or reset checkpoint does not say whether the versions are hashed already.
          return mayHaveHashes || before.position() == null ? value : hash.apply(value);
        };
    Supplier<Checkpoint> after =
        () ->
            needsRefill.get() ? copies.emptied(marked(before, step), field) : marked(before, step);
    boolean skipsHashes = !step.cells().isWholeColumn();
    copies.hash(new Scrub.Hashing(step.cells(), skipsHashes, Long.MAX_VALUE, hasher), after);
    copies.table().endHashing(List.of(field));
    return after.get();
  }

  static Function<String, @Nullable String> hasherFor(Step step, ProtectionPlanner planner) {
    UnaryOperator<String> hasher = requireNonNull(planner.key()).newHasher();
    return value -> HashedText.hash(step.kind(), value, hasher);
  }

  private static Checkpoint marked(Checkpoint checkpoint, Step step) {
    return checkpoint.with(
        checkpoint.tableState().withProtection(step.cells().toString(), step.mark()));
  }

  private void report(String what, Stream<Step> steps) {
    List<String> columns =
        steps
            .map(step -> step.cells().named(copies.table().columnNames().of(step.cells().field())))
            .toList();
    if (!columns.isEmpty()) {
      warnings.accept(what + ": " + String.join(", ", columns) + ".");
    }
  }
}
