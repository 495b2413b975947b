package io.sfmirror.history;

import static java.util.stream.Collectors.groupingBy;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.sql.Sql;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;

/**
 * Mends the versions that begin or end in the future. Earlier releases took any stamp for the start
 * of a version, so one wrong stamp could hide a row's later states from as-of queries for a year.
 */
record FutureVersions(VersionsTable versions, Instant now) {
  /** {@code from} has lost its fraction of a second. */
  private record Version(
      String key, String id, Instant from, boolean beginsInFuture, boolean hasEnded) {}

  void moveBack() {
    read().stream()
        .collect(groupingBy(Version::id))
        .values()
        .forEach(ofOneRow -> versions.connection().atomically(() -> moveBack(ofOneRow)));
  }

  private Field<Object> column(String name) {
    return Sql.column(versions.layout().main().get(name).name());
  }

  private Sql sql() {
    return versions.connection().sql();
  }

  private Table<?> table() {
    return sql().table(versions.layout().main().name());
  }

  private List<Version> read() {
    Condition beginsInFuture = column(VersionsTable.VALID_FROM).gt(sql().timestamp(now));
    return versions
        .connection()
        .query(
            DSL.select(
                    column(Column.VERSION_ID),
                    column(Column.ID),
                    sql().asText(column(VersionsTable.VALID_FROM)).as("began"),
                    DSL.when(beginsInFuture, DSL.inline(1)).otherwise(DSL.inline(0)),
                    column(VersionsTable.END_REASON))
                .from(table())
                .where(beginsInFuture.or(column(VersionsTable.VALID_TO).gt(sql().timestamp(now))))
                .orderBy(column(VersionsTable.VALID_FROM)),
            Integer.MAX_VALUE,
            row ->
                new Version(
                    row.getString(1),
                    row.getString(2),
                    Sql.instant(row.getString(3)),
                    row.getInt(4) == 1,
                    row.getString(5) != null));
  }

  /**
   * Goes from the last to the first. Each version begins when it was written, at least a
   * millisecond before the next, and ends where the next begins.
   */
  private void moveBack(List<Version> ofOneRow) {
    Instant earliestStart =
        ofOneRow.get(0).beginsInFuture ? Instant.EPOCH : ofOneRow.get(0).from.plusSeconds(1);
    Instant next = now;
    for (int i = ofOneRow.size() - 1; i >= 0; i--) {
      Version version = ofOneRow.get(i);
      Map<Field<?>, Field<?>> times = new LinkedHashMap<>();
      if (version.hasEnded) {
        times.put(column(VersionsTable.VALID_TO), sql().timestamp(next));
      }
      if (version.beginsInFuture) {
        Instant written =
            Collections.max(
                List.of(VersionsTable.writtenAt(version.key), earliestStart.plusMillis(i)));
        next = Collections.min(List.of(written, next.minusMillis(1)));
        times.put(column(VersionsTable.VALID_FROM), sql().timestamp(next));
      }
      versions
          .connection()
          .execute(DSL.update(table()).set(times).where(column(Column.VERSION_ID).eq(version.key)));
    }
  }
}
