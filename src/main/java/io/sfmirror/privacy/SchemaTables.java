package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.database.state.PublishedField;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.text.Suggestions;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every table in the schema that holds an object, or did: those of other configs, and dropped ones
 * whose versions or files may be left.
 */
final class SchemaTables {
  /**
   * One of them.
   *
   * @param fields none if sfmirror_fields does not describe it
   */
  record Table(
      String name, String object, @Nullable Checkpoint checkpoint, List<PublishedField> fields) {
    /**
     * For work on its stored rows. Another config may spell its columns in another way, so they are
     * taken from sfmirror_fields.
     */
    TableSpec spec(Names names) {
      Map<String, String> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      columns.putAll(ColumnNames.remembered(names, List.of(), checkpoint).assigned());
      fields.forEach(field -> columns.put(field.fieldName(), field.columnName()));
      return TableSpec.withoutFields(object, name, new ColumnNames(names, List.of(), columns));
    }

    /**
     * The lookups in sfmirror_fields, and those such as Attachment.ParentId that make a row its
     * parent's own content. Their columns may still have values although the field is no longer
     * replicated.
     */
    List<ErasureLink> lookups() {
      Stream<ErasureLink> published =
          fields.stream()
              .filter(field -> field.type().equals("reference"))
              .map(field -> new ErasureLink(object, field.fieldName(), field.parents()));
      Stream<ErasureLink> others =
          ErasureLink.contentLookupsOf(object).stream()
              .filter(
                  lookup -> fields.stream().noneMatch(field -> field.fieldName().equals(lookup)))
              .map(
                  lookup ->
                      new ErasureLink(
                          object, lookup, FieldHistory.trackedObject(object).stream().toList()));
      return Stream.concat(published, others).toList();
    }

    boolean isHashed(String field) {
      return checkpoint != null && checkpoint.tableState().isHashed(field);
    }
  }

  private final Names names;
  private final Map<String, Table> byName = new TreeMap<>();

  SchemaTables(Config config, Names names, Inspector inspector) {
    this.names = names;
    Checkpoints checkpoints = inspector.checkpoints();
    Map<String, String> objects = new TreeMap<>(inspector.publishedTables());
    checkpoints
        .includingDropped()
        .forEach((table, checkpoint) -> objects.put(table, checkpoint.object()));
    // The config may name an object that has no table yet, or whose checkpoint is gone.
    ObjectList.resolve(config, List.of(), checkpoints.objectsByTable(), names)
        .forEach(object -> objects.putIfAbsent(object.table(), object.name()));
    Map<String, List<PublishedField>> fields =
        inspector.publishedFields(List.copyOf(objects.keySet())).stream()
            .collect(groupingBy(PublishedField::tableName));
    objects.forEach(
        (table, object) ->
            byName.put(
                table,
                new Table(
                    table,
                    object,
                    checkpoints.evenIfDropped(table),
                    fields.getOrDefault(table, List.of()))));
  }

  Collection<Table> all() {
    return byName.values();
  }

  List<Table> of(String object) {
    return all().stream().filter(table -> table.object.equalsIgnoreCase(object)).toList();
  }

  /** The object's name as Salesforce spells it. Throws if it is unknown. */
  String spelling(String typed) {
    return of(typed).stream()
        .sorted(Comparator.comparing(table -> table.checkpoint == null))
        .map(Table::object)
        .findFirst()
        .orElseThrow(
            () ->
                Failure.usage(
                    "No table holds "
                        + typed
                        + ", and the config does not name it."
                        + Suggestions.didYouMean(typed, all().stream().map(Table::object).toList()),
                    "Give the object's API name, as 'sfmirror status' shows it."));
  }

  Table named(String name, String object) {
    return byName.getOrDefault(name, new Table(name, object, null, List.of()));
  }

  /**
   * Those under which an erasure of the object is recorded. Without any, that is the table that it
   * would get.
   */
  List<String> namesFor(String object) {
    return of(object).isEmpty()
        ? List.of(names.table(object))
        : of(object).stream().map(Table::name).toList();
  }
}
