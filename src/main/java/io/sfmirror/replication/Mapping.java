package io.sfmirror.replication;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.database.Names;
import io.sfmirror.database.TableSpec;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object as its describe and its settings make it: its fields, its table and its queries.
 *
 * @param named whether the user named it, rather than a pattern choosing it
 * @param leftOut base64 fields, which are not replicated
 */
record Mapping(
    ObjectDescription object,
    ObjectSettings settings,
    boolean named,
    Tracking tracking,
    TableSpec table,
    List<String> leftOut) {
  // Status is computed on these, although their describes do not say so.
  private static final Set<String> COMPUTED_STATUS =
      Set.of("Contract", "ContractLineItem", "ServiceContract");

  static Mapping of(ObjectDescription object, ObjectSettings settings, boolean named, Names names) {
    FieldDescription id = object.field("Id");
    if (id == null || !id.kind().isText()) {
      throw new NotReplicable(object.name(), "it has no Id field");
    }
    Tracking tracking = Tracking.of(object, settings);
    List<FieldDescription> fields = new ArrayList<>(List.of(id));
    List<String> leftOut = new ArrayList<>();
    for (FieldDescription field : object.fields()) {
      boolean always =
          field.is(TableSpec.IS_DELETED)
              || Tracking.isStamp(field)
              || tracking.fields().contains(field);
      if (field.equals(id)
          || field.isCompound()
          || !(always || isWanted(field, object, settings))) {
        continue;
      }
      if (field.isBlob()) {
        leftOut.add(field.name());
      } else {
        fields.add(field);
      }
    }
    String base = tableBase(object.name(), settings);
    List<FieldDescription> stamps =
        Stream.of(tracking.watermark(), tracking.filter())
            .flatMap(Stream::ofNullable)
            .distinct()
            .toList();
    TableSpec table =
        new TableSpec(
            names.table(base),
            names.work(base),
            object.label(),
            fields,
            tracking.version(),
            stamps,
            settings.deletes());
    Query.requireValidNames(object, fields);
    return new Mapping(object, settings, named, tracking, table, leftOut);
  }

  static String tableBase(String object, ObjectSettings settings) {
    return requireNonNullElse(settings.table(), object);
  }

  /** Listing an address or a location stands for listing its parts. */
  private static boolean isWanted(
      FieldDescription field, ObjectDescription object, ObjectSettings settings) {
    FieldDescription parent = field.compound() == null ? null : object.field(field.compound());
    return isWanted(
        parent != null && parent.isCompound()
            ? List.of(field.name(), parent.name())
            : List.of(field.name()),
        settings);
  }

  static boolean isWanted(List<String> names, ObjectSettings settings) {
    Predicate<String> listed = entry -> names.stream().anyMatch(entry::equalsIgnoreCase);
    return (settings.fields().isEmpty() || settings.fields().stream().anyMatch(listed))
        && settings.excludeFields().stream().noneMatch(listed);
  }

  String name() {
    return object.name();
  }

  /** For an object that turns out to refuse filters on its stamps. */
  Mapping readWhole() {
    return new Mapping(object, settings, named, tracking.unfiltered(), table, leftOut);
  }

  Mapping withFields(List<FieldDescription> fields) {
    TableSpec narrowed =
        new TableSpec(
            table.name(),
            table.workName(),
            table.label(),
            fields,
            table.version(),
            List.of(),
            table.deletes());
    return new Mapping(object, settings, named, tracking, narrowed, leftOut);
  }

  /** Fields that the object's own entry names and its describe lacks. */
  List<String> unknownFields() {
    return settings.namedFields().stream().filter(name -> object.field(name) == null).toList();
  }

  String lacks(String field) {
    return name()
        + " has no field "
        + field
        + "."
        + Suggestions.didYouMean(field, object.fieldNames());
  }

  /** Fields whose values can change without moving a stamp. */
  List<FieldDescription> computedFields() {
    return table.fields().stream()
        .skip(1)
        .filter(field -> !tracking.fields().contains(field))
        .filter(
            field ->
                field.calculated()
                    || settings.refreshFields().stream().anyMatch(field::is)
                    || (field.is("Status") && COMPUTED_STATUS.contains(name())))
        .toList();
  }

  /** The Id, followed by the others. */
  List<FieldDescription> withId(List<FieldDescription> others) {
    return Stream.concat(Stream.of(table.fields().get(0)), others.stream()).distinct().toList();
  }

  List<FieldDescription> keyFields() {
    return withId(tracking.fields());
  }

  Checkpoint.Scope scope() {
    FieldDescription filter = tracking.filter();
    return new Checkpoint.Scope(
        settings.where(),
        settings.watermark(),
        settings.deletes(),
        filter == null ? null : filter.name(),
        settings.startDate());
  }

  /** Every row that the user can see, the recycle bin's included. */
  private Query unfiltered(List<FieldDescription> fields) {
    return Query.of(object, fields);
  }

  Query allIds() {
    return unfiltered(withId(List.of()));
  }

  /** The rows that match {@code where}, the recycle bin's included. */
  Query matching(List<FieldDescription> fields) {
    return unfiltered(fields).where(settings.where() == null ? null : "(" + settings.where() + ")");
  }

  /** Leaves out the recycle bin. Archived activities stay in, as every query is a queryAll. */
  Query live(Query query) {
    FieldDescription isDeleted = object.field(TableSpec.IS_DELETED);
    return query.where(
        isDeleted != null && isDeleted.filterable() ? isDeleted.name() + " = false" : null);
  }

  /** Without a start, the query stays as it is. */
  Query since(Query query, @Nullable Watermark start) {
    FieldDescription filter = tracking.filter();
    return start == null || filter == null ? query : query.since(filter, start);
  }
}
