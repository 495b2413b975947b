package io.sfmirror.database;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.database.load.RowGate;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a feature keeps in the database. Each method does nothing unless the feature has something
 * for it.
 */
public interface FeatureStorage {
  /** Its sections of the checkpoint. */
  default List<CheckpointSection.Type> sections() {
    return List.of();
  }

  /** Its state tables that every schema has. */
  default List<StateTable<?>> stateTables() {
    return List.of();
  }

  /** Those that it creates when it first needs them. */
  default List<StateTable<?>> onDemandTables() {
    return List.of();
  }

  /**
   * Its copies of the table's rows. They are reached even if the feature has been turned off since,
   * so the checkpoint says where they are.
   */
  default List<Follower> followersOf(ObjectTable table, @Nullable Checkpoint checkpoint) {
    return List.of();
  }

  /**
   * What keeps certain Ids, such as erased ones, out of the arriving rows. At most one feature has
   * it.
   */
  default Optional<RowGate> gateOf(ObjectTable table) {
    return Optional.empty();
  }

  /**
   * Those of the tables for which its own tables list work, so that they are not idle. The
   * checkpoints are by table name.
   */
  default List<String> tablesWithWork(Map<String, Checkpoint> checkpoints, Catalog catalog) {
    return List.of();
  }

  /** By table name, the problems that follow from failures which its own tables record. */
  default Map<String, List<Problem>> failures(
      Map<String, Checkpoint> checkpoints, Catalog catalog) {
    return Map.of();
  }
}
