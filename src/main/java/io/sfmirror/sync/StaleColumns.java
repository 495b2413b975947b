package io.sfmirror.sync;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.text.Lists;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the columns that hold a field's values, and that no sync updates. */
public record StaleColumns(ReplicatedObject object, ObjectTable table) {
  private static final int MOST_NAMED = 30;

  /** Empty if there are none. {@code known} are the table's stored problems. */
  Optional<Problem> find(Checkpoint checkpoint, List<Problem> known) {
    List<String> hidden = hiddenColumns(checkpoint, known);
    List<String> leftOut =
        Stream.concat(
                leftOut(checkpoint.tableState()).map(FieldDescription::name),
                noLongerDownloaded(checkpoint.tableState()))
            .distinct()
            .filter(table::holdsValuesOf)
            .map(table.columnNames()::of)
            .toList();
    List<String> twins = new UnmatchedColumns(object, table, checkpoint).twins();
    List<String> compound = compoundColumns();
    Set<String> all = new TreeSet<>();
    Stream.of(hidden, leftOut, twins, compound).forEach(all::addAll);
    if (all.isEmpty()) {
      return Optional.empty();
    }
    String message =
        Stream.of(
                sentence(
                    "Salesforce no longer shows %s. The stored values stay, and are no longer"
                        + " updated. Restore the user's access, or drop the column.",
                    withFields(hidden, checkpoint.filledFields().keySet())),
                sentence(
                    "The config leaves out %s. The table still holds data there, which is no"
                        + " longer updated. Drop the column, or have it cleared with"
                        + " privacy.exclude.",
                    withFields(leftOut, object.describe().fieldNames())),
                sentence(
                    "These columns spell a field's name in another way, so they are not updated:"
                        + " %s. "
                        + remedyForTwins(),
                    twins),
                sentence(
                    "An address or a location is replicated as its parts, so these columns are not"
                        + " updated: %s. Query the parts, and drop them.",
                    compound))
            .flatMap(Optional::stream)
            .collect(joining(" "));
    return Optional.of(
        Problem.of(
            ProblemKind.STALE_COLUMN,
            Extent.of(all),
            message + Problems.orAccept(ProblemKind.STALE_COLUMN, object.name())));
  }

  /** Such as "Amount (column amount)". A column's field may have been forgotten. */
  private List<String> withFields(List<String> columns, Collection<String> fields) {
    Map<String, String> byColumn = new HashMap<>();
    if (!columns.isEmpty()) {
      fields.forEach(field -> byColumn.put(table.columnNames().of(field), field));
    }
    return columns.stream()
        .map(column -> byColumn.getOrDefault(column, "a field") + " (column " + column + ")")
        .toList();
  }

  private static Optional<String> sentence(String format, List<String> columns) {
    return columns.isEmpty()
        ? Optional.empty()
        : Optional.of(format.formatted(Lists.abridged(columns, MOST_NAMED)));
  }

  /** Airbyte and dlt store BillingAddress as JSON, beside BillingCity and the other parts. */
  private List<String> compoundColumns() {
    return object.describe().fields().stream()
        .filter(field -> field.isCompound() && table.hasColumn(field.name()))
        .map(field -> table.column(field).name())
        .toList();
  }

  private String remedyForTwins() {
    return table.columnNames().names().isSnakeCase()
        ? "Drop those that you do not need."
        : "If they are in snake case, set 'identifierCase: snake' under target to keep them up to"
            + " date.";
  }

  /** The fields that the checkpoint knows, and that the config wants but the describe lacks. */
  public List<String> hiddenFields(Checkpoint checkpoint) {
    return checkpoint.filledFields().keySet().stream()
        .filter(name -> object.isHidden(name) && table.hasColumn(name))
        .toList();
  }

  /**
   * A column that was stale stays so while it has no field, also if the checkpoint has forgotten
   * its field or been lost.
   */
  private List<String> hiddenColumns(Checkpoint checkpoint, List<Problem> known) {

    Stream<String> fields =
        Stream.concat(
            checkpoint.filledFields().keySet().stream(),
            checkpoint.tableState().storedBlobs().stream());
    Set<String> emptied =
        checkpoint.tableState().protection().keySet().stream()
            .filter(field -> !checkpoint.tableState().isHashed(field))
            .map(table.columnNames()::of)
            .collect(toSet());
    Stream<String> earlier =
        Problem.find(ProblemKind.STALE_COLUMN, known).stream()
            .flatMap(problem -> problem.extent().items().stream())
            .filter(column -> table.columns().contains(column) && !hasField(column));
    return Stream.concat(
            fields
                .filter(name -> object.describe().field(name) == null && table.hasColumn(name))
                .map(table.columnNames()::of),
            earlier)
        .filter(column -> !emptied.contains(column))
        .distinct()
        .sorted()
        .toList();
  }

  private boolean hasField(String column) {
    return object.describe().fieldNames().stream()
        .anyMatch(
            field ->
                ColumnNames.hasSameLetters(column, field)
                    || table.columnNames().of(field).equalsIgnoreCase(column));
  }

  /**
   * The fields that have a column, and that only {@code fields} or {@code excludeFields} leaves
   * out.
   */
  private Stream<FieldDescription> leftOut(TableState state) {
    return notListed()
        .filter(
            field ->
                !state.protection().containsKey(field.name()) && table.hasColumn(field.name()));
  }

  /**
   * The fields whose columns point to files that were stored before {@code blobs} was turned off.
   */
  private Stream<String> noLongerDownloaded(TableState state) {
    return state.storedBlobs().stream()
        .filter(
            field ->
                object.describe().field(field) != null
                    && object.table().addedColumns().stream()
                        .noneMatch(column -> column.field().is(field))
                    && !state.protection().containsKey(field)
                    && table.hasColumn(field)
                    && !object.protection().hasRuleFor(field));
  }

  private Stream<FieldDescription> notListed() {
    if (object.settings().fields().isEmpty() && object.settings().excludeFields().isEmpty()) {
      return Stream.of();
    }
    Set<String> replicated =
        object.table().fieldsWithColumns().stream().map(FieldDescription::name).collect(toSet());
    return object.describe().fields().stream()
        .filter(
            field ->
                !replicated.contains(field.name())
                    && !object.selection().isListed(field)
                    && !object.protection().hasRuleFor(field.name()));
  }

  /**
   * Finding a left-out column empty reads every row, so that is noted and not checked again. It is
   * not noted for a field that old versions may still have values of.
   */
  TableState withEmptyColumnsNoted(Checkpoint checkpoint) {
    TableState state = checkpoint.tableState();
    Stream<FieldDescription> empty =
        leftOut(state)
            .filter(
                field ->
                    (field.isBlob() || !state.storedFields().containsKey(field.name()))
                        && !table.holdsValuesOf(field.name()));
    // Earlier releases noted these in the same way as a privacy rule's.
    Stream<FieldDescription> notedEarlier =
        notListed()
            .filter(
                field ->
                    checkpoint.predatesProblems()
                        && TableState.EMPTY.equals(state.protection().get(field.name())));
    Map<String, String> protection = new TreeMap<>(state.protection());
    Stream.concat(empty, notedEarlier)
        .forEach(field -> protection.put(field.name(), TableState.UNUSED));
    return state.withProtection(protection);
  }
}
