package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.Follower;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.Protection.Entry;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Treatment;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.PendingChange.Action;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a {@link Protection} demands of the values that a table already has. It looks at
 * nothing but its arguments.
 *
 * <p>A column holds plain values, hashes under one key, or nothing, and never a mix, unless
 * something else has written to it. The checkpoint says which. So a value is hashed only on the way
 * from plain to hashed, and never twice. The same goes for the protected rows of a column that is
 * plain in others.
 *
 * @param key null if the config has none
 * @param replicated the fields whose values the run is about to write
 */
record ProtectionPlanner(
    Protection protection,
    @Nullable HashKey key,
    Checkpoint checkpoint,
    List<FieldDescription> replicated) {
  /**
   * One change to some cells.
   *
   * @param kind of their plain values
   * @param mark what {@link TableState#protection} says afterwards; null if they take plain values
   *     from then on
   */
  record Step(Cells cells, ValueKind kind, Action action, @Nullable String mark, boolean isHeld) {
    boolean endsProtection() {
      return mark == null;
    }
  }

  static ProtectionPlanner of(
      ReplicatedObject object, @Nullable HashKey key, Checkpoint checkpoint) {
    return new ProtectionPlanner(
        object.protection(), key, checkpoint, object.table().fieldsWithColumns());
  }

  /**
   * The steps for rules, or a key, that have changed since the checkpoint was saved. Whole columns
   * come first.
   */
  List<Step> changes() {
    return entries()
        .flatMap(entry -> Stream.ofNullable(change(entry)))
        .sorted(Comparator.comparing(step -> !step.cells.isWholeColumn()))
        .toList();
  }

  /** The decision's entries, and one without protection for each stored mark that has none. */
  private Stream<Entry> entries() {
    Stream<Entry> unprotected =
        checkpoint.tableState().protection().keySet().stream()
            .filter(cells -> !protection.entries().containsKey(cells))
            .map(
                cells ->
                    new Entry(
                        Cells.parse(cells),
                        ValueKind.TEXT,
                        Treatment.NONE,
                        Treatment.NONE,
                        Treatment.NONE,
                        null,
                        null,
                        ""));
    return Stream.concat(protection.entries().values().stream(), unprotected);
  }

  /**
   * Those whose hashes are of another key than the config's, and would be cleared for that alone.
   */
  List<String> hashedWithAnotherKey() {
    return key == null
        ? List.of()
        : entries()
            .filter(
                entry ->
                    entry.whenStored() != Treatment.EXCLUDE
                        && isHashed(entry)
                        && !keyMark().equals(markOf(entry)))
            .map(entry -> entry.cells().toString())
            .toList();
  }

  /**
   * Those of the object's cells that the config's rules alone would replicate with less protection
   * than they have.
   */
  List<Entry> lifted(ReplicatedObject object) {
    return entries()
        .filter(
            entry ->
                storedTreatment(entry)
                    .isStrongerThan(entry.byRules().orStronger(ofWholeColumn(entry))))
        .filter(
            entry -> {
              FieldDescription field = object.describe().field(entry.cells().field());
              return field != null
                  && (object.selection().isListed(field) || object.fields().contains(field))
                  && (!field.isBlob() || object.settings().storesBlobs());
            })
        .toList();
  }

  private Treatment ofWholeColumn(Entry entry) {
    Entry whole = protection.entries().get(entry.cells().field());
    return whole == null ? Treatment.NONE : whole.byRules();
  }

  Treatment storedTreatment(Entry entry) {
    return StoredFields.treatmentIn(checkpoint, entry.cells().toString());
  }

  /** The step's own cells; or the whole column, if the table cannot tell which rows those are. */
  Cells cellsChangedBy(Step step) {
    return new StoredFields(checkpoint, List.of()).lacksConditionOf(step.cells)
        ? Cells.all(step.cells.field())
        : step.cells;
  }

  /** Those of the {@link #changes} for which one of the followers has values. */
  List<Step> withValuesIn(List<Follower> followers, Predicate<Step> which) {
    return changes().stream()
        .filter(
            step ->
                which.test(step)
                    && step.action != Action.NONE
                    && followers.stream()
                        .anyMatch(follower -> follower.hasValues(cellsChangedBy(step))))
        .toList();
  }

  /** Whether a rule covers cells that have not been cleared or hashed. */
  boolean mayHoldPlainValues() {
    return entries()
        .anyMatch(entry -> entry.whenStored() != Treatment.NONE && markOf(entry) == null);
  }

  /**
   * The steps that have been taken, once more, for a table that something else may have written to.
   */
  List<Step> toRepeat() {
    return entries()
        .filter(
            entry ->
                entry.whenStored() != Treatment.NONE && storedTreatment(entry) != Treatment.NONE)
        .filter(entry -> !isHashed(entry) || (key != null && keyMark().equals(markOf(entry))))
        .map(
            entry ->
                new Step(
                    entry.cells(),
                    entry.kind(),
                    isHashed(entry) ? Action.HASH : Action.CLEAR,
                    markOf(entry),
                    false))
        .toList();
  }

  /**
   * The step from what the cells hold to what is wanted, or null if there is none to take.
   *
   * <pre>
   * they hold           wanted:  exclude  hash    nothing
   * plain values                 clear    hash    -
   * nothing                      note     note*   note*
   * this key's hashes            clear    -       clear*
   * another's hashes             clear    clear   clear     * only if the field is replicated
   * </pre>
   */
  private @Nullable Step change(Entry entry) {
    // A column stays hashed although the config has neither its rule nor a key. It is left as it
    // is.
    if (entry.whenStored() == Treatment.HASH && key == null) {
      return null;
    }
    String stored = markOf(entry);
    String wanted =
        switch (entry.whenStored()) {
          case EXCLUDE -> TableState.EMPTY;
          case HASH -> keyMark();
          case NONE -> null;
        };
    if (Objects.equals(stored, wanted)) {
      return null;
    }
    if (stored == null) {
      return step(entry, entry.whenStored() == Treatment.HASH ? Action.HASH : Action.CLEAR, wanted);
    }
    boolean isReplicated = replicated.stream().anyMatch(field -> field.is(entry.cells().field()));
    if (!isHashed(entry)) {
      return isReplicated || entry.byRules() == Treatment.EXCLUDE
          ? step(entry, Action.NONE, wanted)
          : null;
    }
    // No plain value will join these hashes, and their key has not been replaced.
    boolean keepsUnusedHashes =
        wanted == null && !isReplicated && (key == null || stored.equals(keyMark()));
    return keepsUnusedHashes
        ? null
        : step(entry, Action.CLEAR, isReplicated ? wanted : TableState.EMPTY);
  }

  private static Step step(Entry entry, Action action, @Nullable String mark) {
    return new Step(
        entry.cells(),
        entry.kind(),
        action,
        mark,
        entry.hold() == ProblemKind.DERIVED_VALUES && action != Action.NONE);
  }

  private boolean isHashed(Entry entry) {
    return checkpoint.tableState().isHashed(entry.cells().toString());
  }

  private String keyMark() {
    return TableState.hashedWith(requireNonNull(key));
  }

  private @Nullable String markOf(Entry entry) {
    return checkpoint.tableState().protection().get(entry.cells().toString());
  }
}
