package io.sfmirror.events;

import static io.sfmirror.database.schema.StateTable.TABLE_NAME;

import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.sql.Values;
import io.sfmirror.secret.Secrets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * sfmirror_events: how each table's stream of change events is doing. Only {@code status} reads it,
 * so nothing is lost with it.
 */
record EventsTable(SqlConnection connection) {
  record Row(
      @PrimaryKey String tableName,
      String state,
      @Nullable String reason,
      long received,
      @Nullable Instant lastEventAt,
      @Nullable Long delayMs,
      Instant reportedAt) {}

  static final StateTable<Row> TABLE = new StateTable<>("sfmirror_events", Row.class);

  /** Creates the table if it is missing, so that only users of events have it. */
  void save(Map<String, EventStatus> byTable, Secrets secrets) {
    List<Row> rows = new ArrayList<>();
    byTable.forEach(
        (table, status) ->
            rows.add(
                new Row(
                    table,
                    status.state().toString(),
                    status.reason() == null ? null : Values.text(secrets.redact(status.reason())),
                    status.received(),
                    status.lastEventAt(),
                    status.delay() == null ? null : status.delay().toMillis(),
                    status.reportedAt())));
    TABLE.on(connection).createIfMissing();
    connection.atomically(
        () -> TABLE.on(connection).replace(List.of(TABLE_NAME.in(byTable.keySet())), rows));
  }

  /** By table name. A row with a state that this release does not know is left out. */
  Map<String, EventStatus> readAll() {
    Map<String, EventStatus> statuses = new HashMap<>();
    for (Row row : TABLE.on(connection).exists() ? TABLE.on(connection).read() : List.<Row>of()) {
      Duration delay = row.delayMs == null ? null : Duration.ofMillis(row.delayMs);
      for (EventStatus.State state : EventStatus.State.values()) {
        if (state.toString().equals(row.state)) {
          statuses.put(
              row.tableName,
              new EventStatus(
                  state, row.reason, row.received, row.lastEventAt, delay, row.reportedAt));
        }
      }
    }
    return statuses;
  }
}
