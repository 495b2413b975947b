package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record3;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** sfmirror_checkpoints: a row for each table of the schema. */
public final class CheckpointTable {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointTable.class);
  private static final String NAME = "sfmirror_checkpoints";
  private static final Field<String> STATE = StateTable.text("state");

  private final SqlConnection connection;
  private final StateTable stored;

  public CheckpointTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
  }

  public void createIfMissing() {
    stored.createIfMissing(
        1,
        List.of(
            stored.nameColumn(TABLE_NAME),
            stored.column(FORMAT_VERSION, ValueKind.INTEGER),
            stored.column(STATE, ValueKind.TEXT)));
  }

  public Checkpoints readAll(Catalog catalog) {
    Checkpoints all =
        new Checkpoints(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    if (!catalog.exists(NAME)) {
      return all;
    }
    for (Record3<String, Integer, String> row : read(DSL.noCondition())) {
      String table = row.value1();
      boolean exists = catalog.exists(table);
      try {
        Checkpoint checkpoint = parse(table, row.value2(), row.value3());
        if (exists) {
          all.readable().put(table, checkpoint);
        } else if (checkpoint.tableState().outlastsDrop()) {
          all.ofDroppedTables().put(table, checkpoint);
        }
      } catch (Failure e) {
        if (exists) {
          all.unreadable().put(table, e);
        }
      }
    }
    all.problems().putAll(ProblemList.readAll(connection, catalog, all));
    return all;
  }

  /** By table name. Throws if one of them cannot be read. */
  public Map<String, Checkpoint> findAll(Collection<String> tables) {
    return read(TABLE_NAME.in(tables)).stream()
        .collect(toMap(Record3::value1, row -> parse(row.value1(), row.value2(), row.value3())));
  }

  private List<Record3<String, Integer, String>> read(Condition which) {
    return connection.fetch(
        DSL.select(TABLE_NAME, FORMAT_VERSION, STATE).from(stored.table()).where(which));
  }

  private static Checkpoint parse(String table, @Nullable Integer format, @Nullable String state) {
    if (format != null && format > StateTable.FORMAT) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "A newer sfmirror wrote the checkpoint of %s (format %s; this one reads up to %s)."
              .formatted(table, format, StateTable.FORMAT),
          "Upgrade sfmirror.");
    }
    try {
      return CheckpointCodec.read(format == null || state == null ? "" : state);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Code.DAMAGED_CHECKPOINT,
          "The checkpoint of " + table + " is damaged.",
          "Delete its row from "
              + NAME
              + "; the next sync then compares the table with Salesforce.",
          e);
    }
  }

  public void save(String table, Checkpoint checkpoint) {
    LOG.debug(
        "Saving the checkpoint of {}: {}",
        table,
        requireNonNullElse(
            checkpoint.loading(), Objects.toString(checkpoint.position(), "no run yet")));
    stored.put(Map.of(TABLE_NAME, table), Map.of(STATE, CheckpointCodec.write(checkpoint)));
  }

  /** After an error has gone from a checkpoint. */
  public void refreshStatistics() {
    stored.refreshStatistics(List.of());
  }

  /** By table name. The caller supplies the transaction. */
  public void replaceAll(Map<String, Checkpoint> checkpoints) {
    stored.replaceAll(STATE, checkpoints, CheckpointCodec::write);
  }

  /** A table's checkpoint as it was read, and the one that is to follow it. */
  public record Advance(String table, Checkpoint from, Checkpoint to) {}

  /**
   * Without a lock: replaces each checkpoint that is still as it was read. Returns the names of
   * their tables.
   */
  public Set<String> advanceIfUnchanged(List<Advance> advances) {
    // Each checkpoint is in the statement twice. The rest is room for names and escapes.
    int room = connection.sql().dialect().largestPacket() * 3 / 4;
    int replaced = 0;
    for (List<Advance> batch :
        Batches.bySize(
            advances, room, advance -> 2L * CheckpointCodec.write(advance.to).length())) {
      replaced +=
          connection.execute(
              DSL.update(stored.table())
                  .set(STATE, byTable(batch, Advance::to))
                  .where(
                      TABLE_NAME.in(batch.stream().map(Advance::table).toList()),
                      STATE.eq(byTable(batch, Advance::from))));
    }
    Set<String> tables = advances.stream().map(Advance::table).collect(toSet());
    if (replaced == advances.size()) {
      return tables;
    }
    Map<String, Checkpoint> now = findAll(tables);
    return advances.stream()
        .filter(advance -> advance.to.equals(now.get(advance.table)))
        .map(Advance::table)
        .collect(toSet());
  }

  private static Field<String> byTable(
      List<Advance> advances, Function<Advance, Checkpoint> which) {
    return DSL.choose(TABLE_NAME)
        .mapValues(
            advances.stream()
                .collect(toMap(Advance::table, which.andThen(CheckpointCodec::write))));
  }
}
