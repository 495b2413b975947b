package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.config.Config;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.sync.DataPolicy.OrgContext;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Warns of tables that this config no longer writes, and that may hold plain values of fields that
 * its privacy rules cover. It does not change them, as another config may write them.
 */
record UnprotectedTables(Config config, Target target) {
  List<String> warnings(OrgContext context) {
    if (!config.privacy().hasRules()) {
      return List.of();
    }
    Set<String> written =
        context.configured().stream().map(ConfiguredObject::table).collect(toSet());
    return context.checkpoints().withStoredValues().entrySet().stream()
        .filter(
            table ->
                !written.contains(table.getKey())
                    && isUnprotected(table.getKey(), table.getValue(), context))
        .flatMap(table -> warning(table.getKey(), table.getValue()).stream())
        .toList();
  }

  private boolean isUnprotected(String table, Checkpoint checkpoint, OrgContext context) {
    String object = checkpoint.object();
    if (config.entryFor(object) == null
        && !ObjectList.isUsualTableOf(object, table, target.names())) {
      return false;
    }
    ConfiguredObject asStored =
        new ConfiguredObject(object, object, table, config.defaults(), /* named= */ false, null);
    Protection protection =
        new Decision(config.privacy(), asStored, null, context, /* readsRows= */ false).resolve();
    return new ProtectionPlanner(protection, config.privacy().key(), checkpoint, List.of())
        .mayHoldPlainValues();
  }

  /** Empty once nothing is left, as a checkpoint outlives a table that was dropped by hand. */
  private Optional<String> warning(String table, Checkpoint checkpoint) {
    String places = String.join(", ", placesWithValues(table, checkpoint));
    if (places.isEmpty()) {
      return Optional.empty();
    }
    String object = checkpoint.object();
    return Optional.of(
        config.entryFor(object) == null
            ? "The privacy rules do not reach %s, as the config does not select %s. Remove that data, or list the object with 'enabled: false'."
                .formatted(places, object)
            : "The privacy rules do not reach %s, as the config writes %s to another table. Remove that data, or give the rules to the config that writes it."
                .formatted(places, object));
  }

  /** The table, its versions and its folder of files, as far as they exist. */
  private List<String> placesWithValues(String name, Checkpoint checkpoint) {
    List<String> places = new ArrayList<>();
    try (Inspector inspector = target.inspect()) {
      ReadOnlyTable table =
          inspector.table(TableSpec.ofIdsOnly(checkpoint.object(), name, target.names()));
      if (table.exists()) {
        places.add(name);
      }
      if (table.hasVersions()) {
        places.add(target.names().versionsOf(name));
      }
    }
    FileMarks files = checkpoint.tableState().files();
    if (files != null && files.fields().stream().anyMatch(field -> isCovered(checkpoint, field))) {
      ObjectFolder store =
          ObjectFolder.storedAt(files.directory(), config.s3(), checkpoint.object());
      if (store.exists()) {
        places.add(store.name());
      }
    }
    return places;
  }

  private boolean isCovered(Checkpoint checkpoint, String fileField) {
    return config.privacy().rules().stream()
        .anyMatch(
            rule ->
                rule.matchesUndescribed(
                    checkpoint.object(), fileField, FieldDescription.BLOB_TYPE));
  }
}
