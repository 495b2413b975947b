package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.objects.Treatment;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.preflight.Protections;
import io.sfmirror.sync.Feature;
import io.sfmirror.text.Suggestions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the database alone knows of the configured objects that have tables: their checkpoints, and
 * their describes as of the last sync.
 */
public final class StoredObjects {
  private final Names names;
  private final Inspector inspector;
  private final List<Feature> features;
  private final Checkpoints checkpoints;
  private final List<ConfiguredObject> configured;
  private final Map<String, Optional<ObjectDescription>> describes = new HashMap<>();

  public StoredObjects(Config config, Names names, Inspector inspector, List<Feature> features) {
    this.names = names;
    this.inspector = inspector;
    this.features = features;
    this.checkpoints = inspector.checkpoints();
    this.configured = ObjectList.withTables(config, checkpoints.objectsByTable(), names);
  }

  /** Throws if there is none of that name. */
  public ConfiguredObject named(String typed) {
    return find(typed)
        .orElseThrow(
            () ->
                Failure.usage(
                    typed
                        + " is none of the configured objects that have a table."
                        + Suggestions.didYouMean(
                            typed, configured.stream().map(ConfiguredObject::name).toList()),
                    "Give the object's API name, as 'sfmirror status' shows it."));
  }

  private Optional<ConfiguredObject> find(String name) {
    return configured.stream().filter(object -> object.name().equalsIgnoreCase(name)).findFirst();
  }

  public Checkpoint checkpointOf(ConfiguredObject object) {
    return requireNonNull(checkpoints.readable().get(object.table()));
  }

  public ObjectTable tableOf(ConfiguredObject object) {
    return inspector.table(
        TableSpec.withoutFields(
            object.name(),
            object.table(),
            ColumnNames.remembered(names, List.of(), checkpointOf(object))));
  }

  /** Also of an object that is described only for another's sake. Null if no sync has stored it. */
  public @Nullable ObjectDescription describe(String object) {
    String table =
        find(object)
            .map(ConfiguredObject::table)
            .orElseGet(() -> ConfiguredObject.tableOfParent(object, names));
    return describes
        .computeIfAbsent(
            table,
            absent ->
                Optional.ofNullable(inspector.describes(List.of(table)).get(table))
                    .map(StoredDescribe::describe))
        .orElse(null);
  }

  /** Those that are protected in the table, and those that the next sync is going to protect. */
  public List<Cells> protectedCells(ConfiguredObject object, ObjectDescription describe) {
    OrgContext context = new OrgContext(List.of(), configured, checkpoints, this::describe);
    Stream<Cells> byRules =
        new Protections(features, context, missing -> false)
            .of(describe, object).entries().values().stream()
                .filter(entry -> entry.byRules() != Treatment.NONE)
                .map(Protection.Entry::cells);
    return Stream.concat(
            checkpointOf(object).tableState().protectedColumns().stream().map(Cells::parse),
            byRules)
        .toList();
  }
}
