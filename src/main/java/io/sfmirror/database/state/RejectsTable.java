package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.Name;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.schema.StateTable.SalesforceId;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * One table's share of sfmirror_rejects: the rows that could not be stored, with their raw values.
 */
public final class RejectsTable {
  record Stored(
      @PrimaryKey String tableName,
      @PrimaryKey @SalesforceId String id,
      String reason,
      String rawValues,
      Instant lastSeenAt,
      @Name String attempt) {}

  public static final StateTable<Stored> TABLE = new StateTable<>("sfmirror_rejects", Stored.class);
  private static final Field<String> ID = TABLE.text("id");
  private static final Field<String> ATTEMPT = TABLE.text("attempt");

  /** {@code values} is JSON. */
  public record Row(String id, String reason, String values) {}

  private final SqlConnection connection;
  private final StateRows<Stored> stored;
  private final String target;
  // Marks the rows that are rejected through this instance, to tell them from those of earlier
  // runs.
  private final String attempt = UUID.randomUUID().toString();
  // Null until it is asked.
  private @Nullable Boolean hadRows;

  public RejectsTable(SqlConnection connection, String target) {
    this.connection = connection;
    this.stored = TABLE.on(connection);
    this.target = target;
  }

  public static Map<String, Long> counts(Catalog catalog) {
    SqlConnection connection = catalog.connection();
    Map<String, Long> counts = new HashMap<>();
    if (catalog.exists(TABLE.name())) {
      connection
          .fetch(
              DSL.select(TABLE_NAME, DSL.count())
                  .from(TABLE.on(connection).table())
                  .groupBy(TABLE_NAME))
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
    for (Stored found : stored.read(key)) {
      Row before = new Row(id, found.reason, found.rawValues);
      Row after = change.apply(before);
      if (!after.equals(before)) {
        connection.execute(
            DSL.update(stored.table())
                .set(TABLE.text("reason"), after.reason)
                .set(TABLE.text("raw_values"), after.values)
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
    stored.putAll(
        rows.stream()
            .map(row -> new Stored(target, row.id, row.reason, row.values, Instant.now(), attempt))
            .toList());
  }

  public IdSet all() {
    return stored.idsOf(target);
  }

  /**
   * False if no earlier run has left any. That is usual, and stays so while the table is locked.
   */
  public boolean mayHaveEarlier() {
    if (hadRows == null) {
      hadRows = !all().isEmpty();
    }
    return hadRows;
  }

  public IdSet rejectedNow() {
    return all().where(row -> Sql.column(row, ATTEMPT.getName()).eq(attempt));
  }

  /**
   * For when all of them have been read again. Those that were not rejected again have loaded, or
   * are gone.
   */
  public void forgetEarlier() {
    if (mayHaveEarlier()) {
      stored.delete(TABLE_NAME.eq(target), ATTEMPT.ne(attempt));
    }
  }
}
