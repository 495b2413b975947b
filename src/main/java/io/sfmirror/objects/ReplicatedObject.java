package io.sfmirror.objects;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.SetIn;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.soql.Query;
import io.sfmirror.soql.RequiredFilter;
import io.sfmirror.text.Hashes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object as its describe and its settings make it: its fields, its table and its queries.
 *
 * @param named whether the user named it, rather than a pattern choosing it
 * @param parentFilter null unless Salesforce has refused a plain query, so that the rows are read
 *     by their parents' Ids
 * @param watchedLookups those that a feature has refreshed along with the formulas, as deleting a
 *     parent clears them
 * @param replicatedParents the replicated objects that its lookups can lead to, as far as they have
 *     a delete log
 */
public record ReplicatedObject(
    ObjectDescription describe,
    ObjectSettings settings,
    boolean named,
    TableSpec table,
    @Nullable RequiredFilter parentFilter,
    List<FieldDescription> watchedLookups,
    Set<String> replicatedParents) {

  /**
   * The checkpoint is that of its table, if there is one. It says which columns the fields have.
   */
  public static ReplicatedObject of(
      ObjectDescription describe,
      ConfiguredObject configured,
      Names names,
      @Nullable Checkpoint checkpoint,
      Protection protection,
      List<? extends TableNeeds.Source> features) {
    FieldDescription id = describe.field("Id");
    if (id == null || !id.kind().isText()) {
      throw new NotReplicable(describe.name(), "it has no Id field");
    }
    ObjectSettings settings = configured.settings();
    ChangeFields changeFields = ChangeFields.of(describe, settings);
    FieldSelection selection = new FieldSelection(describe, settings, protection);
    TableNeeds needs = new TableNeeds(configured, selection, changeFields, names);
    features.forEach(feature -> feature.addNeeds(needs));
    List<FieldDescription> needed =
        Stream.of(
                needs.fields.stream(),
                RequiredFilter.of(describe).map(filter -> filter.lookupIn(describe)).stream(),
                selection.conditions())
            .flatMap(some -> some)
            .toList();
    List<FieldDescription> fields = selection.wanted(id, changeFields, needed);
    Query.requireValidNames(describe, needs.columns.stream().map(AddedColumn::field).toList());
    Query.requireValidNames(describe, fields);
    TableSpec table =
        new TableSpec(
            describe.name(),
            configured.table(),
            names.work(configured.tableBase()),
            describe.label(),
            configured.summary() == null ? null : configured.summary().keyPrefix(),
            fields,
            changeFields,
            ColumnNames.remembered(names, describe.fieldNames(), checkpoint),
            selection.indexed(fields),
            settings.deletes(),
            settings.keepsFlaggedRows(
                checkpoint == null ? SetIn.NOWHERE : checkpoint.tableState().flagSetIn()),
            protection,
            needs.copyTable,
            List.copyOf(needs.columns),
            List.copyOf(needs.details));
    return new ReplicatedObject(
        describe, settings, configured.named(), table, null, List.of(), Set.of());
  }

  public FieldSelection selection() {
    return new FieldSelection(describe, settings, protection());
  }

  public Protection protection() {
    return table.protection();
  }

  public ChangeFields changeFields() {
    return table.changeFields();
  }

  public String name() {
    return describe.name();
  }

  /** For an object that turns out to refuse filters on its stamps. */
  public ReplicatedObject readWhole() {
    TableSpec whole = table.with(changeFields().withoutWindow(), table.details());
    return new ReplicatedObject(
        describe, settings, named, whole, parentFilter, watchedLookups, replicatedParents);
  }

  /** For an object that turns out to refuse a query without its {@link RequiredFilter}. */
  public ReplicatedObject readByParents() {
    RequiredFilter filter = RequiredFilter.of(describe).orElseThrow();
    return new ReplicatedObject(
        describe, settings, named, readWhole().table(), filter, List.of(), Set.of());
  }

  /**
   * With what a feature has found out from the describes of the object's parents, in place of any
   * earlier detail of that type.
   */
  public ReplicatedObject withDetail(java.lang.Record detail, List<FieldDescription> lookups) {
    List<java.lang.Record> details =
        Stream.concat(
                table.details().stream().filter(other -> !detail.getClass().isInstance(other)),
                Stream.of(detail))
            .toList();
    TableSpec detailed = table.with(changeFields(), details);
    return new ReplicatedObject(
        describe, settings, named, detailed, parentFilter, lookups, replicatedParents);
  }

  /** Whether rows can be followed, and their values protected, without the field. */
  public boolean canDoWithout(FieldDescription field) {
    return !FieldSelection.followsChanges(field)
        && !changeFields().all().contains(field)
        && !protection().conditionsOf(fields()).contains(field.name())
        && RequiredFilter.of(describe)
            .filter(filter -> field.is(filter.lookupIn(describe).name()))
            .isEmpty();
  }

  /** For a run in which these fields cannot get their columns. */
  public ReplicatedObject postponing(List<FieldDescription> blocked) {
    return new ReplicatedObject(
        describe,
        settings,
        named,
        table.postponing(blocked),
        parentFilter,
        watchedLookups,
        replicatedParents);
  }

  /** {@code replicated} are the names of all replicated objects that have a delete log. */
  public ReplicatedObject withParentsAmong(Set<String> replicated) {
    Set<String> parents =
        lookups()
            .flatMap(lookup -> lookup.notes().referenceTo().stream())
            .filter(replicated::contains)
            .collect(toSet());
    return new ReplicatedObject(
        describe, settings, named, table, parentFilter, watchedLookups, parents);
  }

  /** By the name of each replicated parent, the lookups that can lead to it. */
  public Map<String, List<FieldDescription>> lookupsToReplicated() {
    Map<String, List<FieldDescription>> byParent = new TreeMap<>();
    for (String parent : replicatedParents) {
      byParent.put(
          parent,
          lookups().filter(lookup -> lookup.notes().referenceTo().contains(parent)).toList());
    }
    return byParent;
  }

  /** A hashed lookup is left out, as its column does not hold the parent's Id. */
  private Stream<FieldDescription> lookups() {
    return fields().stream()
        .filter(field -> field.type().equals("reference") && field.kind() == ValueKind.ID);
  }

  /** The fields that are replicated, the Id first. */
  public List<FieldDescription> fields() {
    return table.fields();
  }

  /** The Id, followed by the others, and by any that tell in which rows those are protected. */
  public List<FieldDescription> withId(List<FieldDescription> others) {
    List<String> conditions = protection().conditionsOf(others);
    return Stream.of(
            Stream.of(fields().get(0)),
            others.stream(),
            fields().stream().filter(field -> conditions.contains(field.name())))
        .flatMap(some -> some)
        .distinct()
        .toList();
  }

  /**
   * What to select when only these fields are to be written. If whole rows are copied, as for
   * history, the stamps come too, so that a row which has been edited meanwhile can be read whole.
   * Otherwise half of that edit would go into the version before it.
   */
  public List<FieldDescription> forPartialRead(List<FieldDescription> written) {
    return withId(
        Stream.concat(
                table.hasCopy() ? changeFields().all().stream() : Stream.of(), written.stream())
            .toList());
  }

  public List<FieldDescription> idAndStamps() {
    return withId(changeFields().all());
  }

  /** With equal intervals, a reconcile and a formula refresh fall due together and share a pass. */
  public boolean refreshesWithReconcile() {
    return Objects.equals(settings().reconcile(), settings().formulaRefresh())
        && !refreshedFields().isEmpty();
  }

  /**
   * Fields whose values can change without moving a stamp. The lookups that formulas read through
   * are among them, as deleting a parent clears those.
   */
  public List<FieldDescription> refreshedFields() {
    return fields().stream()
        .skip(1)
        .filter(field -> !changeFields().all().contains(field))
        .filter(
            UnstampedFields.of(describe, changeFields())
                .or(field -> settings.refreshFields().stream().anyMatch(field::is))
                .or(field -> watchedLookups.stream().anyMatch(lookup -> field.is(lookup.name()))))
        .toList();
  }

  /**
   * The fields whose values Salesforce works out, those in {@code refreshFields}, and those that
   * tell when the row was last viewed.
   */
  public List<FieldDescription> computedFields() {
    // Without a stamp for edits, every field is refreshed, computed or not.
    Predicate<FieldDescription> computed =
        changeFields().editStamp() == null
            ? FieldDescription::calculated
            : UnstampedFields.of(describe, changeFields());
    return Stream.concat(
            refreshedFields().stream()
                .filter(
                    computed.or(field -> settings.refreshFields().stream().anyMatch(field::is))),
            fields().stream().filter(UnstampedFields::tellsOfViewing))
        .toList();
  }

  /** Whether rows that vanish in numbers are deleted, without the mass delete guard. */
  public boolean allowsMassDelete() {
    return switch (settings.massDelete()) {
      case AUTO -> KnownObjects.isShortLived(name());
      case GUARD -> false;
      case ALLOW -> true;
    };
  }

  /**
   * How often the table's own Ids are asked for, to find deletes that the log is known to miss.
   * Null if it misses none, or the table is a full copy or has a regular reconcile.
   */
  public @Nullable Duration ownIdsCheckInterval() {
    return KnownObjects.hasUnloggedDeletes(name())
            && settings.deletes().appliesDeletes()
            && !settings.watermark().usesTableMax()
            && settings.reconcile() == null
        ? Duration.ofDays(1)
        : null;
  }

  /** A warning for each of these fields whose type is newer than sfmirror. */
  public List<String> unknownTypesAmong(List<FieldDescription> some) {
    return some.stream()
        .filter(field -> !field.hasKnownType())
        .map(
            field ->
                "%s.%s has the type '%s', which sfmirror does not know. It is stored as the text that Salesforce sends; to leave it out, list it in excludeFields."
                    .formatted(name(), field.name(), field.type()))
        .toList();
  }

  /** Fields that the object's own entry in the config names, and that its describe lacks. */
  public List<String> unknownFields() {
    return settings.namedFields().stream().filter(name -> describe.field(name) == null).toList();
  }

  /** Whether the config wants a field of this name, and the describe does not show it. */
  public boolean isHidden(String field) {
    return describe.field(field) == null && selection().isListed(List.of(field));
  }

  /**
   * By field name, what the checkpoint remembers of each definition. It is stored, so its form must
   * not change.
   */
  public Map<String, String> fieldSignatures() {
    Map<String, String> signatures = new TreeMap<>();
    fields().forEach(field -> signatures.put(field.name(), signature(field)));
    return signatures;
  }

  public static String signature(FieldDescription field) {
    return field.type()
        + ":"
        + field.length()
        + (field.formula() == null ? "" : ":" + Hashes.hex(field.formula()));
  }

  /**
   * Fields that are new, changed, or back after being hidden or excluded.
   *
   * <p>The columns alone would not tell. A field that was hidden for a week still has its column,
   * with a week's edits missing.
   */
  public List<FieldDescription> unfilledFields(Map<String, String> filledSignatures) {
    return fields().stream()
        .skip(1)
        .filter(field -> !signature(field).equals(filledSignatures.get(field.name())))
        .toList();
  }

  public Checkpoint.Scope scope() {
    FieldDescription filter = changeFields().filter();
    return new Checkpoint.Scope(
        settings.where(),
        settings.watermark(),
        settings.deletes(),
        filter == null ? null : filter.name(),
        settings.startDate());
  }

  /** If not, the position's watermarks are values of another field, and say nothing. */
  public boolean hasSameWindowField(Position position) {
    return Objects.equals(position.scope().watermarkField(), scope().watermarkField());
  }

  public @Nullable Watermark startDate() {
    return settings.startDate() == null ? null : Watermark.of(settings.startDate());
  }

  /**
   * The Id of every row that the user can see, inside {@code where} or not, the recycle bin's
   * included.
   */
  public Query allIds() {
    return Query.of(describe, withId(List.of()));
  }

  /** The rows that match {@code where}, the recycle bin's included. */
  public Query matching(List<FieldDescription> selected) {
    return Query.of(describe, selected)
        .where(settings.where() == null ? null : "(" + settings.where() + ")");
  }

  /** The rows that match {@code where} and are not deleted. */
  public Query liveRows(List<FieldDescription> selected) {
    return live(matching(selected));
  }

  public Query liveIds() {
    return liveRows(withId(List.of()));
  }

  /** Leaves out the recycle bin. Archived activities stay in, as every query is a queryAll. */
  public Query live(Query query) {
    FieldDescription isDeleted = describe.field(TableSpec.IS_DELETED);
    return query.where(
        isDeleted != null && isDeleted.filterable() ? isDeleted.name() + " = false" : null);
  }

  /** Without a start, the query stays as it is. */
  public Query since(Query query, @Nullable Watermark start) {
    FieldDescription filter = changeFields().filter();
    return start == null || filter == null ? query : query.since(filter, start);
  }
}
