package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.S3Config;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.HashedText;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.plan.ProtectionPlanner;
import io.sfmirror.plan.ProtectionPlanner.Action;
import io.sfmirror.plan.ProtectionPlanner.Step;
import io.sfmirror.secret.HashKey;
import io.sfmirror.target.LockedTable;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Applies the privacy rules to the values that a table already holds. */
public final class Protector {
  private final LockedTable table;
  private final ProtectionPlanner planner;

  private final boolean hasLostCheckpoint;

  /**
   * With {@code hasLostCheckpoint}, the table is sfmirror's own, and its columns may be hashed
   * although the new checkpoint does not say so.
   */
  public Protector(LockedTable table, ProtectionPlanner planner, boolean hasLostCheckpoint) {
    this.hasLostCheckpoint = hasLostCheckpoint;
    this.table = table;
    this.planner = planner;
  }

  /** For a new rule or key. Returns the checkpoint, which is saved with each step. */
  public Checkpoint applyChanges(S3Config s3, Consumer<String> warnings) {
    List<Step> steps = planner.changes();
    Checkpoint checkpoint = planner.checkpoint();
    if (steps.isEmpty()) {
      return checkpoint;
    }
    List<Step> withValues =
        steps.stream()
            .filter(
                step ->
                    step.action() != Action.NONE
                        && table.scrubber().tableOrVersionsHoldValuesOf(step.field()))
            .toList();
    checkpoint = removeFiles(fieldsOf(only(Action.CLEAR, steps)), checkpoint, s3, warnings);
    table.scrubber().removeCopies(fieldsOf(steps));
    table.scrubber().removeExactNumbers(fieldsOf(steps));
    checkpoint = checkpoint.with(checkpoint.upkeep().withoutError());
    for (Step step : steps) {
      if (!withValues.contains(step)) {
        checkpoint = marked(checkpoint, step);
      } else if (step.action() == Action.CLEAR) {
        checkpoint = FillMarks.emptied(marked(checkpoint, step), step.field());
      }
    }
    table.scrubber().clear(fieldsOf(only(Action.CLEAR, withValues)), checkpoint);
    report("cleared", only(Action.CLEAR, withValues), warnings);
    checkpoint = hashAll(only(Action.HASH, withValues), checkpoint, warnings);
    report("hashed", only(Action.HASH, withValues), warnings);
    List<String> plain = steps.stream().filter(Step::endsProtection).map(this::columnOf).toList();
    if (!plain.isEmpty()) {
      warnings.accept(
          "No longer excluded or hashed, so plain values are copied into: "
              + String.join(", ", plain)
              + ".");
    }
    return checkpoint;
  }

  private Checkpoint removeFiles(
      List<String> fields, Checkpoint before, S3Config s3, Consumer<String> warnings) {
    StoredFiles files = StoredFiles.of(table, before, s3).orElse(null);
    if (files == null || Collections.disjoint(fields, files.marks().fields())) {
      return before;
    }
    // Should the rule be lifted, the files are then fetched again.
    Checkpoint marked = before.with(before.tableState().withFullFileCheckDue());
    table.save(marked);
    fields.stream()
        .filter(files.marks().fields()::contains)
        .forEach(field -> files.removeAll(field, warnings));
    return marked;
  }

  /** Text columns come first. The others have to change their type, which a view can block. */
  private Checkpoint hashAll(List<Step> steps, Checkpoint before, Consumer<String> warnings) {
    List<Step> ordered =
        steps.stream().sorted(Comparator.comparing(step -> !step.kind().isText())).toList();
    Checkpoint checkpoint = before;
    for (int i = 0; i < ordered.size(); i++) {
      try {
        checkpoint = hashPlainColumn(ordered.get(i), checkpoint);
      } catch (Failure e) {
        warnings.accept(
            ordered.stream()
                .skip(i)
                .map(this::columnOf)
                .collect(
                    joining(", ", "Hashing did not finish, so plain values remain in: ", ".")));
        throw e;
      }
    }
    return checkpoint;
  }

  /**
   * A value that looks like a hash may be one or not, so it is read again. Until then it is
   * dropped, unless the checkpoint was lost: it is then most likely a hash, and dropping it would
   * make a version. A column is also refilled if it is not text, as it may have rounded its values,
   * or if another tool filled it, which may have hashed them in its own way.
   */
  private Checkpoint hashPlainColumn(Step step, Checkpoint before) {
    AtomicBoolean needsRefill =
        new AtomicBoolean(!step.kind().isText() || before.position() == null);
    Function<String, @Nullable String> hash = hasherFor(step);
    Supplier<Checkpoint> after =
        () ->
            needsRefill.get()
                ? FillMarks.emptied(marked(before, step), step.field())
                : marked(before, step);
    table
        .scrubber()
        .hash(
            step.field(),
            value -> {
              if (HashKey.looksLikeHash(value)) {
                needsRefill.set(true);
                return hasLostCheckpoint ? value : null;
              }
              return hash.apply(value);
            },
            // A new or reset checkpoint does not say whether values are already hashed. Versions
            // cannot be read again, so they keep what looks like a hash.
            before.position() == null ? unlessHashed(hash) : hash,
            after);
    return after.get();
  }

  /**
   * A restored backup can bring plain values back, while the checkpoint says that they are gone.
   */
  void reapply(S3Config s3, Consumer<String> warnings) {
    List<Step> steps =
        planner.toReapply().stream()
            .filter(
                step ->
                    table.hasColumn(step.field())
                        || planner
                            .checkpoint()
                            .tableState()
                            .history()
                            .fieldTypes()
                            .containsKey(step.field()))
            .toList();
    StoredFiles.of(table, planner.checkpoint(), s3)
        .ifPresent(
            files ->
                fieldsOf(steps).stream()
                    .filter(
                        field ->
                            files.marks().fields().contains(field)
                                && table.scrubber().tableOrVersionsHoldValuesOf(field))
                    .forEach(field -> files.removeAll(field, warnings)));
    table.scrubber().removeExactNumbers(fieldsOf(steps));
    if (!only(Action.CLEAR, steps).isEmpty()) {
      table.scrubber().clear(fieldsOf(only(Action.CLEAR, steps)), planner.checkpoint());
    }
    for (Step step : only(Action.HASH, steps)) {
      Function<String, @Nullable String> hash = unlessHashed(hasherFor(step));
      table.scrubber().hash(step.field(), hash, hash, planner::checkpoint);
    }
  }

  private static Function<String, @Nullable String> unlessHashed(
      Function<String, @Nullable String> hash) {
    return value -> HashKey.looksLikeHash(value) ? value : hash.apply(value);
  }

  private Function<String, @Nullable String> hasherFor(Step step) {
    UnaryOperator<String> hasher = requireNonNull(planner.privacy().key()).newHasher();
    return value -> HashedText.hash(step.kind(), value, hasher);
  }

  private static Checkpoint marked(Checkpoint checkpoint, Step step) {
    return checkpoint.with(checkpoint.tableState().withProtection(step.field(), step.mark()));
  }

  private static List<Step> only(Action action, List<Step> steps) {
    return steps.stream().filter(step -> step.action() == action).toList();
  }

  private static List<String> fieldsOf(List<Step> steps) {
    return steps.stream().map(Step::field).toList();
  }

  private String columnOf(Step step) {
    return table.columnNames().of(step.field());
  }

  private void report(String done, List<Step> steps, Consumer<String> warnings) {
    List<String> columns =
        steps.stream().filter(step -> !step.endsProtection()).map(this::columnOf).toList();
    if (!columns.isEmpty()) {
      warnings.accept(
          "For a new privacy rule or key, the stored values were %s in: %s."
              .formatted(done, String.join(", ", columns)));
    }
  }
}
