package io.sfmirror.sync;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.config.SetIn;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.schema.TableChange;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Backfills;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Suggestions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's columns in step with its object's describe, and notes in the checkpoint which of
 * them still need filling.
 */
public record SchemaAligner(
    ReplicatedObject object, List<Feature> features, Consumer<String> warnings) {
  private static final int MOST_COLUMNS_NAMED = 100;

  /** A change to the columns, and the checkpoint that goes with it. */
  public record Alignment(TableChange change, List<String> statements, Checkpoint checkpoint) {}

  public SchemaAligner(Attempt attempt) {
    this(attempt.object(), attempt.features(), attempt.report()::warn);
  }

  /**
   * Works out the change without making it. Throws if the table cannot be used, or a view is in the
   * way.
   */
  public Alignment prepare(ObjectTable table, @Nullable Checkpoint stored) {
    Checkpoint checkpoint = StoredCheckpoint.effective(object, table, stored);
    // Until a run has succeeded on it, a table may be another tool's.
    boolean takenOver = table.exists() && checkpoint.position() == null;
    if (takenOver) {
      table.requireCanTakeOver();
    }

    TableChange change =
        table.alignment(
            takenOver,
            object.table().indexes().stream()
                .filter(field -> !checkpoint.tableState().indexes().contains(field.name()))
                .toList());
    Map<String, String> filled = new TreeMap<>(checkpoint.filledFields());
    change.unfilled().forEach(field -> filled.remove(field.name()));
    // A date whose hashes are about to be cleared needs its own type back, like any retyped field.
    pendingChanges(checkpoint).stream()
        .filter(
            pending ->
                pending.action() == PendingChange.Action.CLEAR
                    && pending.cells().isWholeColumn()
                    && !pending.isHeld())
        .map(pending -> pending.cells().field())
        .filter(field -> object.describe().field(field) != null)
        .forEach(filled::remove);
    Set<String> retypes = new TreeSet<>(checkpoint.pendingRetypes());
    for (FieldDescription field : object.unfilledFields(filled)) {
      if (change.keepsAsText(field)) {
        // If a view will block the last step of the retyping, this throws before the first.
        table.retyping(field).statements();
        retypes.add(field.name());
      }
    }
    new UnmatchedColumns(object, table, checkpoint).warn(takenOver, warnings);
    TableState state =
        withColumns(table, new StaleColumns(object, table).withEmptyColumnsNoted(checkpoint));
    Checkpoint aligned = checkpoint.withFields(filled, retypes).with(state);
    for (Feature feature : features) {
      aligned = feature.planAlignment(object, table, aligned, warnings);
    }
    return new Alignment(change, change.statements(), aligned);
  }

  /** The stored values that the features are going to change. */
  public List<PendingChange> pendingChanges(Checkpoint checkpoint) {
    return features.stream()
        .flatMap(feature -> feature.pendingChanges(object, checkpoint).stream())
        .toList();
  }

  /**
   * Whether rows can be written with no change to the columns, the stored values or what the
   * checkpoint says of them. {@code allRows} is as for {@link #withFilledFieldsRecorded}.
   */
  public boolean isAligned(ObjectTable table, Checkpoint stored, boolean allRows) {
    Alignment alignment = prepare(table, stored);
    return alignment.statements().isEmpty()
        && pendingChanges(stored).stream().allMatch(PendingChange::isHeld)
        && alignment.checkpoint().equals(stored)
        && withFilledFieldsRecorded(table, stored, allRows).equals(stored);
  }

  /**
   * Adds the column names of new fields. They were chosen before the lock was taken, so this throws
   * if another run has chosen others since.
   */
  private TableState withColumns(ObjectTable table, TableState stored) {
    Map<String, String> wanted =
        table.columnNames().addedTo(stored.columns(), object.table().fieldsWithColumns());
    if (!wanted.entrySet().containsAll(stored.columns().entrySet())) {
      throw new Failure(
          Code.TABLE_LOCKED,
          "Another run has just given columns to new fields of " + object.table().name() + ".",
          "The next run goes on with them.");
    }
    return stored.withColumns(wanted);
  }

  /**
   * Changes the table, lets the features apply any new privacy rules or erasures to it, and returns
   * the checkpoint to go on with. Throws while a new hash key is held.
   *
   * <p>The checkpoint is saved first. If a column were added first and the run then died, the next
   * run would take that empty column for a filled one.
   */
  Checkpoint align(LockedObject locked, @Nullable Checkpoint found) {
    LockedTable table = locked.table();
    Problems problems = locked.problems();
    boolean hasLostCheckpoint = found == null && table.wasWrittenBySfmirror();
    Checkpoint stored = withColumnsSaved(table, found);
    for (Feature feature : features) {
      stored = feature.beforeAligning(locked, stored);
    }
    if (!table.exists()) {
      problems.closeAllButHolds();
    }
    Checkpoint aligned = alignColumns(table, stored);
    for (Feature feature : features) {
      aligned = feature.afterAligning(locked, aligned, hasLostCheckpoint);
    }
    problems.set(
        ProblemKind.STALE_COLUMN, new StaleColumns(object, table).find(aligned, problems.all()));
    return aligned;
  }

  /**
   * A feature may change a new field's column before the alignment does, so its name is settled
   * first.
   */
  private @Nullable Checkpoint withColumnsSaved(LockedTable table, @Nullable Checkpoint found) {
    if (found == null || !found.equals(StoredCheckpoint.effective(object, table, found))) {
      return found;
    }
    Checkpoint named = found.with(withColumns(table, found.tableState()));
    if (!named.equals(found)) {
      table.save(named);
    }
    return named;
  }

  private Checkpoint alignColumns(LockedTable table, @Nullable Checkpoint stored) {
    Alignment alignment = prepare(table, stored);
    if ((stored == null || !table.wasWrittenBySfmirror()) && !table.isEmpty()) {
      warnings.accept(
          "Took over "
              + object.table().name()
              + ". Rows whose stamps match are trusted; to compare their values too, run: sfmirror"
              + " verify --deep --repair");
    }
    if (!alignment.checkpoint().equals(stored)) {
      table.save(alignment.checkpoint());
    }
    if (!alignment.statements().isEmpty()) {
      boolean existed = table.exists();
      table.apply(alignment.change());
      if (existed) {
        nameNewColumns(table, alignment.change().added());
      }
    }
    if (!object.table().fieldsHash().equals(alignment.checkpoint().tableState().fieldsHash())) {
      table.publishFields();
    }
    warnOfUnknownFields(table, alignment.checkpoint());
    List<FieldDescription> toFill =
        alignment.checkpoint().position() == null
            ? object.fields()
            : object.unfilledFields(alignment.checkpoint().filledFields());
    object.unknownTypesAmong(toFill).forEach(warnings);
    return alignment.checkpoint();
  }

  /** A new field is copied without anyone having chosen it, and may hold personal data. */
  private void nameNewColumns(ObjectTable table, List<FieldDescription> added) {
    List<String> columns =
        added.stream()
            .map(field -> table.columnNames().of(field.name()) + " (" + field.name() + ")")
            .toList();
    if (!columns.isEmpty()) {
      warnings.accept(
          "Added the %s %s.%s"
              .formatted(
                  columns.size() == 1 ? "column" : "columns",
                  Lists.abridged(columns, MOST_COLUMNS_NAMED),
                  table.isEmpty() ? "" : " A back-fill reads the values for the existing rows."));
    }
  }

  /** Of the fields that the config names. A hidden one that has a column is a problem instead. */
  void warnOfUnknownFields(ObjectTable table, Checkpoint checkpoint) {
    List<String> hidden = new StaleColumns(object, table).hiddenFields(checkpoint);
    for (String name : object.unknownFields()) {
      if (hidden.stream().noneMatch(name::equalsIgnoreCase)) {
        warnings.accept(
            "The config names the field "
                + name
                + ", which the object does not have."
                + Suggestions.didYouMean(name, object.describe().fieldNames()));
      }
    }
  }

  /**
   * The checkpoint for when rows have been written with the object's present fields. With {@code
   * allRows}, every field counts as filled. Without it, the unfilled fields stay unfilled.
   */
  Checkpoint withFilledFieldsRecorded(ObjectTable table, Checkpoint checkpoint, boolean allRows) {
    Map<String, String> signatures = object.fieldSignatures();
    new StaleColumns(object, table)
        .hiddenFields(checkpoint)
        .forEach(
            name ->
                signatures.put(
                    name, Backfills.hidden(checkpoint.filledFields().getOrDefault(name, ""))));
    if (!allRows) {
      signatures.putAll(Backfills.ofUnfilled(object, checkpoint));
    }
    signatures.putAll(Backfills.ofPostponed(object));
    TableState state =
        checkpoint
            .tableState()
            .aligned(
                object.table().indexes().stream().map(FieldDescription::name).collect(toSet()),
                object.table().fieldsHash())
            .withFlagSetIn(flagSetIn(table, checkpoint.tableState()));
    return checkpoint.withFields(signatures, checkpoint.pendingRetypes()).with(state);
  }

  private SetIn flagSetIn(ObjectTable table, TableState before) {
    if (object.settings().deletes().flagsRows()) {
      return object.settings().deletesSetIn();
    }
    if (!table.canFlagRows() || !object.table().keepsFlaggedRows()) {
      return SetIn.NOWHERE;
    }
    // Older checkpoints do not say where it was.
    return before.mayHaveFlaggedRows() ? before.flagSetIn() : SetIn.DEFAULTS;
  }

  /** The fields that are kept as text until their columns are refilled. */
  List<FieldDescription> pendingRetypes(Checkpoint checkpoint) {
    return object.fields().stream()
        .filter(
            field -> checkpoint.pendingRetypes().contains(field.name()) && !field.kind().isText())
        .toList();
  }

  /**
   * The last step for a field whose type has changed. From a number to a date, say: the column
   * first becomes text, which holds both 12 and 2026-01-02; the run refills it; and here it becomes
   * a date.
   *
   * <p>Returns the checkpoint to save, if it has changed.
   */
  Optional<Checkpoint> finishRetyping(LockedTable table, Checkpoint checkpoint) {
    List<FieldDescription> unfilled = object.unfilledFields(checkpoint.filledFields());
    Set<String> stillPending = new TreeSet<>();
    for (FieldDescription field : pendingRetypes(checkpoint)) {
      // Absent rows still hold values of the old type.
      if (unfilled.contains(field) || checkpoint.upkeep().absentRows() > 0) {
        stillPending.add(field.name());
      } else if (!table.retype(field)) {
        warnings.accept(
            "%s is now of type %s, but its column stays text, as some rows hold values that are not. To have it recreated without them, drop the column."
                .formatted(field.name(), field.type()));
      }
    }
    return stillPending.equals(checkpoint.pendingRetypes())
        ? Optional.empty()
        : Optional.of(checkpoint.withFields(checkpoint.filledFields(), stillPending));
  }
}
