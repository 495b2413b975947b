package io.sfmirror.privacy;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.preflight.OrgContext;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Warns of tables that this config no longer writes, and that may hold plain values of fields that
 * its privacy rules cover. It does not change them, as another config may write them.
 */
record UnprotectedTables(Config config, Target target) {
  List<String> warnings(OrgContext context) {
    if (!PrivacyConfig.of(config).hasRules()) {
      return List.of();
    }
    Set<String> written =
        context.configured().stream().map(ConfiguredObject::table).collect(toSet());
    return context.checkpoints().includingDropped().entrySet().stream()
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
        new ProtectionResolver(
                PrivacyConfig.of(config), asStored, null, context, /* readsRows= */ false)
            .resolve();
    return new ProtectionPlanner(protection, PrivacyConfig.of(config).key(), checkpoint, List.of())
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
    try (Inspector inspector = target.inspect()) {
      return inspector
          .table(TableSpec.ofIdsOnly(checkpoint.object(), name, target.names()))
          .followers(checkpoint)
          .stream()
          .flatMap(follower -> follower.place(field -> isCovered(checkpoint, field)).stream())
          .toList();
    }
  }

  private boolean isCovered(Checkpoint checkpoint, String fileField) {
    return PrivacyConfig.of(config).rules().stream()
        .anyMatch(
            rule ->
                rule.matchesUndescribed(
                    checkpoint.object(), fileField, FieldDescription.BLOB_TYPE));
  }
}
