package io.sfmirror.database.lease;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Record2;
import org.jooq.Select;
import org.jooq.UpdateWhereStep;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_leases: who may write each table, and until when by the server's clock. A lease is taken
 * by a conditional update, so the database must let only one of two such updates succeed.
 *
 * <p>A row also says when its table was last compacted, for a database that needs that.
 */
public final class LeasesTable {

  /** {@code holder} is null once a holder has finished all that it began. */
  record Row(
      @PrimaryKey String tableName,
      @Nullable String holder,
      @Nullable String process,
      @Nullable Instant expiresAt,
      Instant compactedAt) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_leases", Row.class);

  private static final Field<String> HOLDER = TABLE.text("holder");
  private static final Field<String> PROCESS = TABLE.text("process");
  private static final Field<Object> EXPIRES_AT = TABLE.time("expires_at");
  private static final Field<Object> COMPACTED_AT = TABLE.time("compacted_at");

  /**
   * One row.
   *
   * @param holder null if the lease is free
   * @param expiresAt as text, only to see whether it has moved
   */
  record State(@Nullable String holder, String process, String expiresAt, boolean hasExpired) {}

  private final SqlConnection connection;
  private final Sql sql;
  private final StateRows<Row> stored;

  public LeasesTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = TABLE.on(connection);
    this.sql = connection.sql();
  }

  /**
   * Empty if the table has no row yet. If {@link #addFreeRow} has left several, a held one counts.
   */
  Optional<State> read(String table) {
    Field<Boolean> hasExpired = DSL.field(EXPIRES_AT.le(sql.dialect().now()));
    return connection.firstRow(
        DSL.select(HOLDER, PROCESS, sql.asText(EXPIRES_AT), hasExpired)
            .from(stored.table())
            .where(TABLE_NAME.eq(table))
            .orderBy(HOLDER.nullsLast(), EXPIRES_AT.desc()),
        row ->
            new State(
                row.getString(1),
                requireNonNullElse(row.getString(2), ""),
                requireNonNullElse(row.getString(3), ""),
                row.getBoolean(4)));
  }

  /** Two runs may both add one. That is harmless, as each update covers all of the table's rows. */
  public void addFreeRow(String table) {
    stored.insertAll(List.of(new Row(table, null, null, null, Instant.now())));
  }

  boolean takeIfFree(String table, String holder, Duration length) {
    return take(table, holder, length, HOLDER.isNotNull());
  }

  /** Takes the lease unless it has been renewed, or gone to someone else, since it was read. */
  boolean takeOver(String table, String holder, Duration length, State seen) {
    Condition hasChanged = HOLDER.ne(seen.holder()).or(sql.asText(EXPIRES_AT).ne(seen.expiresAt()));
    return take(table, holder, length, HOLDER.isNotNull().and(hasChanged));
  }

  private boolean take(String table, String holder, Duration length, Condition isInTheWay) {
    return update(
        stored
            .update()
            .set(Map.of(EXPIRES_AT, after(length)))
            .set(HOLDER, holder)
            .set(PROCESS, LocalProcess.NAME),
        TABLE_NAME
            .eq(table)
            .andNotExists(
                DSL.selectOne().from(stored.table()).where(TABLE_NAME.eq(table), isInTheWay)));
  }

  /** False if the lease has another holder. One that has merely expired is still good. */
  boolean extend(String table, String holder, Duration length) {
    return update(stored.update().set(Map.of(EXPIRES_AT, after(length))), isHeld(table, holder));
  }

  void free(String table, String holder) {
    update(stored.update().set(HOLDER, DSL.field("NULL", String.class)), isHeld(table, holder));
  }

  public void noteCompacted(String table) {
    update(
        stored.update().set(Map.of(COMPACTED_AT, sql.timestamp(Instant.now()))),
        TABLE_NAME.eq(table));
  }

  private boolean update(UpdateWhereStep<?> change, Condition which) {
    return connection.execute(change.where(which)) > 0;
  }

  private static Condition isHeld(String table, String holder) {
    return TABLE_NAME.eq(table).and(HOLDER.eq(holder));
  }

  private Field<Object> after(Duration length) {
    return sql.dialect().plus(sql.dialect().now(), length);
  }

  /** It has rows for as long as the holder has the lease. */
  <T> Select<Record1<T>> selectWhileHeld(Field<T> field, String table, String holder) {
    return DSL.select(field).from(stored.table()).where(isHeld(table, holder));
  }

  /** Those of the tables that a run holds, or has left without finishing. */
  List<String> notFree(Collection<String> tables) {
    return stored.tablesWithRows(tables, HOLDER.isNotNull());
  }

  /** By table name. A table that has never been compacted counts from its first lease. */
  public Map<String, Instant> compactionTimes() {
    return connection
        .fetch(
            DSL.select(TABLE_NAME, sql.asText(DSL.max(COMPACTED_AT)))
                .from(stored.table())
                .where(COMPACTED_AT.isNotNull())
                .groupBy(TABLE_NAME))
        .stream()
        .collect(toMap(Record2::value1, row -> Sql.instant(row.value2())));
  }
}
