package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.schema.WideTable;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.rows.Batches;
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
public record CheckpointTable(SqlConnection connection, CheckpointCodec codec) {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointTable.class);

  /** {@code state} is the checkpoint as JSON. */
  record Row(@PrimaryKey String tableName, String state) {}

  public static final StateTable<Row> TABLE = new StateTable<>("sfmirror_checkpoints", Row.class);
  private static final Field<String> STATE = TABLE.text("state");

  private StateRows<Row> stored() {
    return TABLE.on(connection);
  }

  /** Without the problems, which the caller adds. */
  public Checkpoints readAll(Catalog catalog) {
    Checkpoints all =
        new Checkpoints(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>());
    if (!catalog.exists(TABLE.name())) {
      return all;
    }
    for (Record3<String, Integer, String> row : read(DSL.noCondition())) {
      String table = row.value1();
      boolean exists = WideTable.exists(catalog, table);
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

    return all;
  }

  /** By table name. Throws if one of them cannot be read. */
  public Map<String, Checkpoint> findAll(Collection<String> tables) {
    return read(TABLE_NAME.in(tables)).stream()
        .collect(toMap(Record3::value1, row -> parse(row.value1(), row.value2(), row.value3())));
  }

  private List<Record3<String, Integer, String>> read(Condition which) {
    return connection.fetch(
        DSL.select(TABLE_NAME, FORMAT_VERSION, STATE).from(stored().table()).where(which));
  }

  private Checkpoint parse(String table, @Nullable Integer format, @Nullable String state) {
    if (format != null && format > StateTable.FORMAT) {
      throw new Failure(
          Code.UNUSABLE_TABLE,
          "A newer sfmirror wrote the checkpoint of %s (format %s; this one reads up to %s)."
              .formatted(table, format, StateTable.FORMAT),
          "Upgrade sfmirror.");
    }
    try {
      return codec.read(format == null || state == null ? "" : state);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          Code.DAMAGED_CHECKPOINT,
          "The checkpoint of " + table + " is damaged.",
          "Delete its row from "
              + TABLE.name()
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
    stored().put(new Row(table, CheckpointCodec.write(checkpoint)));
  }

  /** After an error has gone from a checkpoint. */
  public void refreshStatistics() {
    stored().refreshStatistics(List.of());
  }

  /** Under the tables' locks: the advances whose checkpoints are still as they were read. */
  public List<Advance> unchangedAmong(List<Advance> advances) {
    Map<String, Checkpoint> now = findAll(advances.stream().map(Advance::table).toList());
    return advances.stream()
        .filter(advance -> advance.from.equals(now.get(advance.table)))
        .toList();
  }

  /** The caller has the tables' locks, and supplies the transaction. */
  public void advance(List<Advance> advances) {
    stored()
        .replace(
            List.of(TABLE_NAME.in(advances.stream().map(Advance::table).toList())),
            advances.stream()
                .map(advance -> new Row(advance.table, CheckpointCodec.write(advance.to)))
                .toList());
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
              DSL.update(stored().table())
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
