package io.sfmirror.database;

import static io.sfmirror.database.OwnTables.FORMAT_VERSION;
import static io.sfmirror.database.OwnTables.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.Field;

/** The rows of one table that could not be stored, with their raw values. */
public final class Rejects {
  public static final String TABLE = "sfmirror_rejects";
  private static final Field<String> ID = OwnTables.text("id");
  private static final Field<String> REASON = OwnTables.text("reason");
  private static final Field<String> RAW_VALUES = OwnTables.text("raw_values");
  private static final Field<String> SEEN_AT = OwnTables.text("last_seen_at");
  private static final Field<String> ATTEMPT = OwnTables.text("attempt");

  record Row(String id, String reason, String values) {}

  private final DatabaseSession session;
  private final org.jooq.Table<org.jooq.Record> table;
  private final String target;
  private final String attempt = UUID.randomUUID().toString();

  public Rejects(DatabaseSession session, String target) {
    this.session = session;
    this.table = session.sql().jooqTable(TABLE);
    this.target = target;
  }

  static void create(DatabaseSession session) {
    Sql sql = session.sql();
    OwnTables.create(
        session,
        TABLE,
        2,
        List.of(
            OwnTables.name(sql, TABLE_NAME.getName()),
            OwnTables.column(sql, ID, ValueKind.ID),
            OwnTables.column(sql, FORMAT_VERSION, ValueKind.INTEGER),
            OwnTables.column(sql, REASON, ValueKind.TEXT),
            OwnTables.column(sql, RAW_VALUES, ValueKind.TEXT),
            OwnTables.column(sql, SEEN_AT, ValueKind.DATETIME),
            OwnTables.name(sql, ATTEMPT.getName())));
  }

  void add(List<Row> rows) {
    for (Row row : rows) {
      OwnTables.upsert(
          session,
          TABLE,
          Map.of(TABLE_NAME, target, ID, row.id),
          Map.of(
              REASON,
              row.reason,
              RAW_VALUES,
              row.values,
              SEEN_AT,
              OwnTables.time(Instant.now()),
              ATTEMPT,
              attempt));
    }
  }

  public IdSet ids() {
    return equal(IdSet.of(session, TABLE, ID.getName()), TABLE_NAME, target);
  }

  /** The rows that this attempt has rejected. */
  public IdSet seen() {
    return equal(ids(), ATTEMPT, attempt);
  }

  private IdSet equal(IdSet rows, Field<String> column, String value) {
    return rows.where(
        row ->
            row
                + "."
                + session.sql().quote(column.getName())
                + " = "
                + session.sql().literal(value));
  }

  /** Once all were retried, those not rejected again have loaded or been deleted. */
  public void forgetUnseen() {
    session.jooq(
        jooq -> jooq.deleteFrom(table).where(TABLE_NAME.eq(target), ATTEMPT.ne(attempt)).execute());
  }
}
