package io.sfmirror.verify;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.report.VerifyResult.LeftOut;
import io.sfmirror.sync.PendingChange;
import io.sfmirror.sync.Source;
import io.sfmirror.sync.StaleColumns;
import io.sfmirror.sync.UnmatchedColumns;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Which columns {@code verify} compares, and what it leaves out and why. */
final class VerifyScope {
  private static final int MOST_NAMED = 100;

  private final ReplicatedObject object;
  private final ObjectTable table;
  private final Consumer<String> warnings;
  private final List<LeftOut> leftOut = new ArrayList<>();
  private final List<FieldDescription> fields;

  /**
   * Throws if the table cannot be compared at all. {@code deep} takes in every value, and not only
   * Ids and stamps.
   */
  VerifyScope(
      ReplicatedObject object,
      List<PendingChange> toProtect,
      ObjectTable table,
      Checkpoint checkpoint,
      Source source,
      boolean deep,
      Consumer<String> warnings) {
    this.object = object;
    this.table = table;
    this.warnings = warnings;
    List<FieldDescription> unfit = unfitFields(toProtect);
    if (deep) {
      List<FieldDescription> masked =
          object.fields().stream().filter(source::arrivesMasked).toList();
      leaveOutFields(masked, "the user may get only their masks");
      fields =
          object.fields().stream()
              .filter(field -> !unfit.contains(field) && !masked.contains(field))
              .toList();
    } else {
      fields = object.idAndStamps();
      leaveOut(
          object.table().addedColumns().isEmpty()
              ? "all other columns"
              : "all other columns, and the files",
          "only --deep compares them");
    }
    noteWhatIsNotReplicated(checkpoint);
  }

  /** The Id comes first. */
  List<FieldDescription> fields() {
    return fields;
  }

  List<String> columns() {
    return fields.stream().map(field -> table.columnNames().of(field.name())).toList();
  }

  List<LeftOut> leftOut() {
    return List.copyOf(leftOut);
  }

  void leaveOut(String what, String why) {
    leftOut.add(new LeftOut(what, why));
  }

  void leaveOutRows(long rows, String why) {
    if (rows > 0) {
      leaveOut(Plural.of(rows, "row"), why);
    }
  }

  /** For what the user would expect to be compared. */
  void leaveOutAndWarn(String what, String why) {
    leaveOut(what, why);
    warnings.accept("Not compared, as " + why + ": " + what + ".");
  }

  private void leaveOutFields(List<FieldDescription> some, String why) {
    leaveOutNames(some.stream().map(FieldDescription::name).toList(), why);
  }

  private void leaveOutNames(List<String> names, String why) {
    if (!names.isEmpty()) {
      leaveOut(Lists.abridged(names, MOST_NAMED), why);
    }
  }

  /** The fields that the next sync has yet to give a fitting column, or to hash. */
  private List<FieldDescription> unfitFields(List<PendingChange> toProtect) {
    if (!table.exists()) {
      throw Preflight.missingTable(object);
    }
    table.requireIdColumn();
    List<FieldDescription> unfilled = table.alignment(false, List.of()).unfilled();

    List<FieldDescription> unfit =
        object.fields().stream()
            .filter(
                field ->
                    unfilled.contains(field)
                        || toProtect.stream().anyMatch(step -> field.is(step.cells().field())))
            .toList();
    if (unfit.stream().anyMatch(object.idAndStamps()::contains)) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "The table " + object.table().name() + " lacks the object's change stamps.",
          "Run sync first.");
    }
    if (!unfit.isEmpty()) {
      leaveOutAndWarn(
          unfit.stream().map(FieldDescription::name).collect(joining(", ")),
          "the next sync adds or changes their columns");
    }
    return unfit;
  }

  private void noteWhatIsNotReplicated(Checkpoint checkpoint) {
    ObjectSettings settings = object.settings();
    Set<String> replicated =
        object.table().fieldsWithColumns().stream().map(FieldDescription::name).collect(toSet());
    Map<Boolean, List<FieldDescription>> byPrivacy =
        object.describe().fields().stream()
            .filter(field -> !field.isCompound() && !replicated.contains(field.name()))
            .collect(Collectors.partitioningBy(object.selection()::isKeptOut));
    leaveOutFields(byPrivacy.getOrDefault(true, List.of()), "protected, and so not read");
    leaveOutFields(byPrivacy.getOrDefault(false, List.of()), "the config does not replicate them");
    leaveOutNames(
        new StaleColumns(object, table).hiddenFields(checkpoint),
        "Salesforce no longer shows them");
    leaveOutNames(
        new UnmatchedColumns(object, table, checkpoint).all(), "these columns belong to no field");
    if (settings.where() != null) {
      leaveOut("Salesforce's rows outside 'where'", "they are not replicated");
    }
    if (settings.startDate() != null) {
      leaveOut("missing rows from before startDate", "they are not replicated");
    }
    if (!settings.deletes().appliesDeletes()) {
      leaveOut("rows that Salesforce no longer has", "deletes are ignored");
    }
    leaveOutRows(table.flaggedRows().count(), "flagged as deleted");
  }
}
