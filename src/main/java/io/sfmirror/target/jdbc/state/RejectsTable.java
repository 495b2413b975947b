package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.impl.DSL;

/**
 * One table's share of sfmirror_rejects: the rows that could not be stored, with their raw values.
 */
public final class RejectsTable {
  private static final String NAME = "sfmirror_rejects";
  private static final Field<String> ID = StateTable.text("id");
  private static final Field<String> REASON = StateTable.text("reason");
  private static final Field<String> RAW_VALUES = StateTable.text("raw_values");
  private static final Field<Object> SEEN_AT = Sql.column("last_seen_at");
  private static final Field<String> ATTEMPT = StateTable.text("attempt");

  /** {@code values} is JSON. */
  public record Row(String id, String reason, String values) {}

  private final SqlConnection connection;
  private final StateTable stored;
  private final String target;
  // Marks the rows that are rejected through this instance, to tell them from those of earlier
  // runs.
  private final String attempt = UUID.randomUUID().toString();

  public RejectsTable(SqlConnection connection, String target) {
    this.connection = connection;
    this.stored = new StateTable(connection, NAME);
    this.target = target;
  }

  public static void createIfMissing(SqlConnection connection) {
    StateTable table = new StateTable(connection, NAME);
    table.createIfMissing(
        2,
        List.of(
            table.nameColumn(TABLE_NAME),
            table.column(ID, ValueKind.ID),
            table.column(FORMAT_VERSION, ValueKind.INTEGER),
            table.column(REASON, ValueKind.TEXT),
            table.column(RAW_VALUES, ValueKind.TEXT),
            table.column(SEEN_AT, ValueKind.DATETIME),
            table.nameColumn(ATTEMPT)));
  }

  /** Those of the tables that have rejects. */
  public static List<String> withRejects(SqlConnection connection, Collection<String> tables) {
    return new StateTable(connection, NAME).tablesWithRows(tables);
  }

  public static Map<String, Long> counts(SqlConnection connection, Catalog catalog) {
    Map<String, Long> counts = new HashMap<>();
    StateTable table = new StateTable(connection, NAME);
    if (catalog.exists(NAME)) {
      connection
          .fetch(DSL.select(TABLE_NAME, DSL.count()).from(table.table()).groupBy(TABLE_NAME))
          .forEach(row -> counts.put(row.value1(), row.value2().longValue()));
    }
    return counts;
  }

  /**
   * Replaces each reject with what the function makes of it. One at a time, as a row can be huge.
   */
  public void rewrite(UnaryOperator<Row> change) {
    all().forEachPage(ids -> ids.forEach(id -> rewrite(id, change)));
  }

  private void rewrite(String id, UnaryOperator<Row> change) {
    Condition key = TABLE_NAME.eq(target).and(ID.eq(id));
    for (Record2<String, String> found :
        connection.fetch(DSL.select(REASON, RAW_VALUES).from(stored.table()).where(key))) {
      Row before = new Row(id, found.value1(), found.value2());
      Row after = change.apply(before);
      if (!after.equals(before)) {
        connection.execute(
            DSL.update(stored.table())
                .set(REASON, after.reason)
                .set(RAW_VALUES, after.values)
                .where(key));
      }
    }
  }

  public void remove(List<String> ids) {
    stored.delete(TABLE_NAME.eq(target), ID.in(ids));
  }

  /** Hands over each reject. One at a time, as a row can be huge. */
  public void forEach(Consumer<Row> action) {
    rewrite(
        reject -> {
          action.accept(reject);
          return reject;
        });
  }

  public void refreshStatistics() {
    stored.refreshStatistics(List.of(TABLE_NAME.getName(), ID.getName()));
  }

  public void add(List<Row> rows) {
    Map<Map<Field<?>, ?>, Map<Field<?>, ?>> byKey = new LinkedHashMap<>();
    for (Row row : rows) {
      byKey.put(
          Map.of(TABLE_NAME, target, ID, row.id),
          Map.of(
              REASON,
              row.reason,
              RAW_VALUES,
              row.values,
              SEEN_AT,
              Instant.now(),
              ATTEMPT,
              attempt));
    }
    stored.putAll(byKey);
  }

  public SqlIdSet all() {
    return SqlIdSet.ofTable(connection, NAME, ID.getName())
        .where(row -> Sql.column(row, TABLE_NAME.getName()).eq(target));
  }

  public SqlIdSet rejectedNow() {
    return all().where(row -> Sql.column(row, ATTEMPT.getName()).eq(attempt));
  }

  /**
   * For when all of them have been read again. Those that were not rejected again have loaded, or
   * are gone.
   */
  public void forgetEarlier() {
    stored.delete(TABLE_NAME.eq(target), ATTEMPT.ne(attempt));
  }
}
