package io.sfmirror.database;

import static io.sfmirror.database.OwnTables.FORMAT_VERSION;
import static io.sfmirror.database.OwnTables.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record3;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checkpoints of a schema, by table name. */
public final class Checkpoints {
  static final String TABLE = "sfmirror_checkpoints";
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
  private static final Field<String> STATE = OwnTables.text("state");

  private final DatabaseSession session;
  private final org.jooq.Table<org.jooq.Record> table;

  public Checkpoints(DatabaseSession session) {
    this.session = session;
    this.table = session.sql().jooqTable(TABLE);
  }

  static void create(DatabaseSession session) {
    Sql sql = session.sql();
    OwnTables.create(
        session,
        TABLE,
        1,
        List.of(
            OwnTables.name(sql, TABLE_NAME.getName()),
            OwnTables.column(sql, FORMAT_VERSION, ValueKind.INTEGER),
            OwnTables.column(sql, STATE, ValueKind.TEXT)));
  }

  /** By table name: the checkpoints, and why those that cannot be read cannot. */
  public record All(Map<String, Checkpoint> readable, Map<String, Failure> unreadable) {}

  /** Leaves out those whose table has been dropped. */
  public All ofExistingTables() {
    All all = new All(new TreeMap<>(), new TreeMap<>());
    for (Record3<String, Integer, String> row : read(DSL.noCondition())) {
      if (new Catalog(session).exists(row.value1())) {
        try {
          all.readable().put(row.value1(), parse(row.value1(), row.value2(), row.value3()));
        } catch (Failure e) {
          all.unreadable().put(row.value1(), e);
        }
      }
    }
    return all;
  }

  public @Nullable Checkpoint find(String tableName) {
    return read(TABLE_NAME.eq(tableName)).stream()
        .findFirst()
        .map(row -> parse(tableName, row.value2(), row.value3()))
        .orElse(null);
  }

  private List<Record3<String, Integer, String>> read(Condition which) {
    return new Catalog(session).exists(TABLE)
        ? session.jooq(
            jooq -> jooq.select(TABLE_NAME, FORMAT_VERSION, STATE).from(table).where(which).fetch())
        : List.of();
  }

  private static Checkpoint parse(
      String tableName, @Nullable Integer format, @Nullable String state) {
    if (format != null && format > OwnTables.FORMAT) {
      throw Failure.usage(
          "A newer sfmirror wrote the checkpoint of "
              + tableName
              + " (format "
              + format
              + "; this one reads up to "
              + OwnTables.FORMAT
              + "). Upgrade sfmirror.");
    }
    try {
      return CheckpointCodec.read(format == null || state == null ? "" : state);
    } catch (IllegalArgumentException e) {
      throw new Failure(
          ExitCode.DATABASE,
          "The checkpoint of "
              + tableName
              + " is damaged. Delete its row from "
              + TABLE
              + "; the next sync then compares the table with Salesforce.",
          e);
    }
  }

  public void save(String tableName, Checkpoint checkpoint) {
    String state = CheckpointCodec.write(checkpoint);
    LOG.debug(
        "Saving the checkpoint of {}: {}",
        tableName,
        requireNonNullElse(
            checkpoint.loading(), Objects.toString(checkpoint.position(), "no run yet")));
    OwnTables.upsert(session, TABLE, Map.of(TABLE_NAME, tableName), Map.of(STATE, state));
  }
}
