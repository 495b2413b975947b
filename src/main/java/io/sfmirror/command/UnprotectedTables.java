package io.sfmirror.command;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.ProtectionPlanner;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.Target;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Warns of tables that this config no longer writes, and that may hold plain values of fields that
 * its privacy rules cover. It does not change them, as another config may write them.
 */
record UnprotectedTables(Config config, Target target) {
  List<String> warnings(List<ConfiguredObject> configured, Checkpoints checkpoints) {
    if (!config.privacy().hasRules()) {
      return List.of();
    }
    Set<String> written = configured.stream().map(ConfiguredObject::table).collect(toSet());
    return checkpoints.readable().entrySet().stream()
        .filter(
            table ->
                !written.contains(table.getKey())
                    && isUnprotected(table.getKey(), table.getValue()))
        .sorted(Map.Entry.comparingByKey())
        .map(table -> warning(table.getKey(), table.getValue().object()))
        .toList();
  }

  private boolean isUnprotected(String table, Checkpoint checkpoint) {
    String object = checkpoint.object();
    return (config.entryFor(object) != null
            || ObjectList.isUsualTableOf(object, table, target.names()))
        && new ProtectionPlanner(config.privacy(), checkpoint, null, List.of()).mayHoldPlainValues()
        && exists(object, table);
  }

  /** A checkpoint outlives a table that was dropped by hand. */
  private boolean exists(String object, String table) {
    try (Inspector inspector = target.inspect()) {
      return inspector.table(TableSpec.ofIdsOnly(object, table, target.names())).exists();
    }
  }

  private String warning(String table, String object) {
    return config.entryFor(object) == null
        ? "The privacy rules do not reach %s, as the config does not select %s. Drop the table, or list the object with 'enabled: false'."
            .formatted(table, object)
        : "The privacy rules do not reach %s, as the config writes %s to another table. Drop it, or give the rules to the config that writes it."
            .formatted(table, object);
  }
}
