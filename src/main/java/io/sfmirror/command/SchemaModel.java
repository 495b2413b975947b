package io.sfmirror.command;

import static java.util.stream.Collectors.groupingBy;

import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.PublishedField;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The configured tables and the lookups between them, from sfmirror_fields alone. */
public record SchemaModel(String schema, List<Table> tables) {
  /**
   * One table.
   *
   * @param lastSyncQuery SQL that yields when it was last synced
   * @param versions null unless it has a table of them
   */
  public record Table(
      ConfiguredObject object,
      List<PublishedField> fields,
      String lastSyncQuery,
      @Nullable Copy versions) {
    public String name() {
      return object.table();
    }

    public PublishedField id() {
      return fields.get(0);
    }
  }

  /** A table of versions, and the names of its columns. */
  public record Copy(String name, List<String> columns) {}

  public static SchemaModel read(Config config, Target target, ObjectFilter filter) {
    try (Inspector inspector = target.inspect()) {
      List<ConfiguredObject> configured =
          ObjectList.withTables(config, inspector.checkpoints().objectsByTable(), target.names());
      Map<String, List<PublishedField>> fields =
          inspector
              .publishedFields(configured.stream().map(ConfiguredObject::table).toList())
              .stream()
              .collect(groupingBy(PublishedField::tableName));
      if (fields.isEmpty()) {
        throw Failure.usage(
            "sfmirror_fields describes none of the configured tables yet.",
            "Run init or sync first.");
      }
      filter.requireAmong(configured.stream().map(ConfiguredObject::name).toList());
      List<Table> tables = new ArrayList<>();
      for (ConfiguredObject object :
          configured.stream().filter(object -> filter.has(object.name())).toList()) {
        List<PublishedField> ofTable = fields.get(object.table());
        if (ofTable == null) {
          LoggerFactory.getLogger(SchemaModel.class)
              .warn(
                  "{} is left out, as sfmirror_fields has it only after its next sync",
                  object.table());
        } else {
          Copy versions =
              inspector
                  .table(TableSpec.ofIdsOnly(object.name(), object.table(), target.names()))
                  .copyTable()
                  .map(copy -> new Copy(copy.spec().name(), copy.columns()))
                  .orElse(null);
          tables.add(new Table(object, ofTable, inspector.lastSyncQuery(object.table()), versions));
        }
      }
      return new SchemaModel(inspector.schema(), tables);
    }
  }

  /** Those of the tables that the field can be joined to. A hashed lookup joins to none. */
  public List<Table> parentsOf(PublishedField field) {
    return field.hashed() || field.parents().isEmpty()
        ? List.of()
        : tables.stream().filter(table -> field.parents().contains(table.object.name())).toList();
  }
}
