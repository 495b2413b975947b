package io.sfmirror.target.jdbc.trino;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.jdbc.dialect.TrinoDialect;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_leases: who may write each table, and until when by Trino's clock. Of two updates of one
 * row, Iceberg lets only one commit, so a conditional update has a single winner.
 *
 * <p>A row also says when its table was last compacted.
 */
final class LeasesTable {
  static final String NAME = "sfmirror_leases";

  // Null once a holder has finished all that it began.
  private static final Field<String> HOLDER = StateTable.text("holder");
  private static final Field<String> PROCESS = StateTable.text("process");
  private static final Field<Object> EXPIRES_AT = Sql.column("expires_at");
  private static final Field<Object> COMPACTED_AT = Sql.column("compacted_at");
  private static final Field<Object> NOW = DSL.field("current_timestamp");

  /**
   * One row.
   *
   * @param holder null if the lease is free
   * @param expiresAt as text, only to see whether it has moved
   */
  record State(@Nullable String holder, String process, String expiresAt, boolean hasExpired) {}

  private final SqlConnection connection;
  private final StateTable stored;

  LeasesTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
  }

  void createIfMissing() {
    stored.createIfMissing(
        1,
        List.of(
            stored.nameColumn(TABLE_NAME),
            stored.column(FORMAT_VERSION, ValueKind.INTEGER),
            stored.column(HOLDER, ValueKind.TEXT),
            stored.column(PROCESS, ValueKind.TEXT),
            stored.column(EXPIRES_AT, ValueKind.DATETIME),
            stored.column(COMPACTED_AT, ValueKind.DATETIME)));
  }

  /**
   * Empty if the table has no row yet. If {@link #addFreeRow} has left several, a held one counts.
   */
  Optional<State> read(String table) {
    return connection
        .query(
            DSL.select(HOLDER, PROCESS, Sql.asText(EXPIRES_AT), DSL.field(EXPIRES_AT.le(NOW)))
                .from(stored.table())
                .where(TABLE_NAME.eq(table))
                .orderBy(HOLDER.nullsLast(), EXPIRES_AT.desc()),
            1,
            row ->
                new State(
                    row.getString(1),
                    requireNonNullElse(row.getString(2), ""),
                    requireNonNullElse(row.getString(3), ""),
                    row.getBoolean(4)))
        .stream()
        .findFirst();
  }

  /** Two runs may both add one. That is harmless, as each update covers all of the table's rows. */
  void addFreeRow(String table) {
    stored.insertAll(List.of(Map.of(TABLE_NAME, table, COMPACTED_AT, Instant.now())));
  }

  boolean takeIfFree(String table, String holder, Duration length) {
    return take(table, holder, length, HOLDER.isNotNull());
  }

  /** Takes the lease unless it has been renewed, or gone to someone else, since it was read. */
  boolean takeOver(String table, String holder, Duration length, State seen) {
    return take(
        table,
        holder,
        length,
        HOLDER
            .isNotNull()
            .and(HOLDER.ne(seen.holder()).or(Sql.asText(EXPIRES_AT).ne(seen.expiresAt()))));
  }

  private boolean take(String table, String holder, Duration length, Condition isInTheWay) {
    return update(
        Map.of(HOLDER, holder, PROCESS, LocalProcess.NAME, EXPIRES_AT, after(length)),
        TABLE_NAME
            .eq(table)
            .andNotExists(
                DSL.selectOne().from(stored.table()).where(TABLE_NAME.eq(table), isInTheWay)));
  }

  /** False if the lease has another holder. One that has merely expired is still good. */
  boolean extend(String table, String holder, Duration length) {
    return update(Map.of(EXPIRES_AT, after(length)), isHeld(table, holder));
  }

  void free(String table, String holder) {
    update(Map.of(HOLDER, DSL.field("NULL")), isHeld(table, holder));
  }

  void noteCompacted(String table) {
    update(Map.of(COMPACTED_AT, Sql.timestamp(Instant.now())), TABLE_NAME.eq(table));
  }

  private boolean update(Map<Field<?>, ?> values, Condition which) {
    return connection.execute(DSL.update(stored.table()).set(values).where(which)) > 0;
  }

  private static Condition isHeld(String table, String holder) {
    return TABLE_NAME.eq(table).and(HOLDER.eq(holder));
  }

  private static Field<Object> after(Duration length) {
    return DSL.field("date_add('millisecond', {0}, {1})", DSL.inline(length.toMillis()), NOW);
  }

  /** True for as long as the holder has the lease. After that, it fails its statement. */
  Condition fence(String table, String holder) {
    Field<Boolean> trueOrError =
        DSL.field(
            "if(count(*) > 0, true, fail({0}))",
            Boolean.class, DSL.inline(TrinoDialect.LEASE_LOST));
    return DSL.condition(
        DSL.field(DSL.select(trueOrError).from(stored.table()).where(isHeld(table, holder))));
  }

  /** Those of the tables that a run holds, or has left without finishing. */
  List<String> notFree(Collection<String> tables) {
    return stored.tablesWithRows(tables, HOLDER.isNotNull());
  }

  /** By table name. A table that has never been compacted counts from its first lease. */
  Map<String, Instant> compactionTimes() {
    return connection
        .fetch(
            DSL.select(TABLE_NAME, Sql.asText(DSL.max(COMPACTED_AT)))
                .from(stored.table())
                .where(COMPACTED_AT.isNotNull())
                .groupBy(TABLE_NAME))
        .stream()
        .collect(toMap(Record2::value1, row -> Sql.instant(row.value2())));
  }
}
