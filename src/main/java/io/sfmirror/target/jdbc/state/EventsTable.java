package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;

import io.sfmirror.describe.ValueKind;
import io.sfmirror.report.EventStatus;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.Values;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Record;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_events: how each table's stream of change events is doing. Only {@code status} reads it,
 * so nothing is lost with it.
 */
public final class EventsTable {
  private static final Field<String> STATE = StateTable.text("state");
  private static final Field<String> REASON = StateTable.text("reason");
  private static final Field<Long> RECEIVED = StateTable.number("received");
  private static final Field<Object> LAST_EVENT_AT = Sql.column("last_event_at");
  private static final Field<Long> DELAY = StateTable.number("delay_ms");
  private static final Field<Object> REPORTED_AT = Sql.column("reported_at");
  private static final Field<String> LAST_EVENT_TEXT = Sql.asText(LAST_EVENT_AT).as("last_event");
  private static final Field<String> REPORTED_TEXT = Sql.asText(REPORTED_AT).as("reported");

  private final SqlConnection connection;
  private final StateTable stored;

  public EventsTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, "sfmirror_events");
  }

  /** Creates the table if it is missing, so that only users of events have it. */
  public void save(Map<String, EventStatus> byTable) {
    stored.createIfMissing(
        1,
        List.of(
            stored.nameColumn(TABLE_NAME),
            stored.column(FORMAT_VERSION, ValueKind.INTEGER),
            stored.column(STATE, ValueKind.TEXT),
            stored.column(REASON, ValueKind.TEXT),
            stored.column(RECEIVED, ValueKind.INTEGER),
            stored.column(LAST_EVENT_AT, ValueKind.DATETIME),
            stored.column(DELAY, ValueKind.INTEGER),
            stored.column(REPORTED_AT, ValueKind.DATETIME)));
    connection.atomically(
        () ->
            stored.replace(
                List.of(TABLE_NAME.in(byTable.keySet())),
                byTable.entrySet().stream()
                    .map(entry -> row(entry.getKey(), entry.getValue()))
                    .toList()));
  }

  private static Map<Field<?>, @Nullable Object> row(String table, EventStatus status) {
    Map<Field<?>, @Nullable Object> values = new HashMap<>();
    values.put(TABLE_NAME, table);
    values.put(STATE, status.state().toString());
    values.put(REASON, status.reason() == null ? null : Values.text(status.reason()));
    values.put(RECEIVED, status.received());
    values.put(LAST_EVENT_AT, status.lastEventAt());
    values.put(DELAY, status.delay() == null ? null : Long.valueOf(status.delay().toMillis()));
    values.put(REPORTED_AT, status.reportedAt());
    return values;
  }

  /** By table name. A row with a state that this release does not know is left out. */
  public Map<String, EventStatus> readAll() {
    Map<String, EventStatus> statuses = new HashMap<>();
    if (!stored.exists()) {
      return statuses;
    }
    for (Record row :
        connection.fetch(
            DSL.select(TABLE_NAME, STATE, REASON, RECEIVED, LAST_EVENT_TEXT, DELAY, REPORTED_TEXT)
                .from(stored.table()))) {
      Stream.of(EventStatus.State.values())
          .filter(state -> state.toString().equals(row.get(STATE)))
          .forEach(state -> statuses.put(row.get(TABLE_NAME), status(state, row)));
    }
    return statuses;
  }

  private static EventStatus status(EventStatus.State state, Record row) {
    return new EventStatus(
        state,
        row.get(REASON),
        row.get(RECEIVED),
        row.get(LAST_EVENT_TEXT) == null ? null : Sql.instant(row.get(LAST_EVENT_TEXT)),
        row.get(DELAY) == null ? null : Duration.ofMillis(row.get(DELAY)),
        Sql.instant(row.get(REPORTED_TEXT)));
  }
}
