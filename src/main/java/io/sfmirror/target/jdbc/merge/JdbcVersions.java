package io.sfmirror.target.jdbc.merge;

import io.sfmirror.target.Versioning;
import io.sfmirror.target.Versions;
import io.sfmirror.target.Versions.End;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The versions of one locked table. Nothing is sent to the database until they are first needed.
 */
public final class JdbcVersions implements Versions {

  private final ObjectTable table;
  private final SqlConnection connection;
  private @Nullable VersionsTable known;
  private boolean hasLooked;

  public JdbcVersions(ObjectTable table) {
    this.table = table;
    this.connection = table.connection();
  }

  private VersionsTable versions() {
    if (known == null) {
      known = VersionsTable.of(table);
    }
    return known;
  }

  /** Empty if there is no table of versions. */
  public Optional<VersionsTable> stored() {
    if (known == null && !hasLooked) {
      hasLooked = true;
      known = VersionsTable.find(table).orElse(null);
    }
    return Optional.ofNullable(known).filter(VersionsTable::exists);
  }

  private boolean exists() {
    return stored().isPresent();
  }

  @Override
  public boolean isEmpty() {
    return versions().isEmpty();
  }

  @Override
  public void align() {
    versions().align();
  }

  /** For after {@link #align}. */
  public VersionWriter writer(Versioning versioning) {
    return new VersionWriter(table, versions(), versioning, /* listing= */ null);
  }

  @Override
  public void catchUp(Versioning versioning) {
    versions().indexIfMissing();
    if (!table.isEmpty()) {
      connection.atomically(() -> write(writer(versioning)::forAllRows));
    }
  }

  /** Without statistics of a table that has just been filled, PostgreSQL may join it row by row. */
  public void write(Runnable writing) {
    boolean wasEmpty = isEmpty();
    writing.run();
    if (wasEmpty && !isEmpty()) {
      Part main = versions().layout().main();
      connection.execute(
          new Ddl(connection.sql())
              .analyze(
                  main,
                  Stream.of(Column.VERSION_ID, Column.ID, Column.VALID_TO)
                      .map(main::get)
                      .toList()));
    }
  }

  @Override
  public SqlIdSet differingRows() {
    if (!exists()) {
      return table.liveRows();
    }
    VersionJoin join = new VersionJoin(table, versions(), null);
    Field<Object> id = join.inRow(Column.ID);
    Select<Record1<Object>> union =
        DSL.select(id)
            .from(join.rows(List.of()))
            .where(
                join.isLive(),
                DSL.notExists(
                    DSL.select(DSL.inline(1))
                        .from(join.mainOfVersions())
                        .where(join.isCurrentVersionOf(id))));
    for (List<Column> columns : join.groups(join.copiedColumns())) {
      union =
          union.union(
              DSL.select(id)
                  .from(join.forComparing(columns))
                  .where(join.isLive(), join.differsInAny(columns)));
    }
    return SqlIdSet.ofQuery(connection, union, table.layout().main().id());
  }

  @Override
  public SqlIdSet rowIds() {
    return stored().map(VersionsTable::rowIds).orElseGet(() -> SqlIdSet.none(connection));
  }

  @Override
  public SqlIdSet withoutRow() {
    return exists()
        ? versions().rowsWithCurrentVersion().notIn(table.liveRows())
        : SqlIdSet.none(connection);
  }

  @Override
  public void end(List<String> ids, End reason, Instant time) {
    writer(new Versioning(time, () -> time, List.of(), List.of()))
        .end(withoutRow().among(ids), reason);
  }

  @Override
  public long countEndedBefore(Instant time) {
    return endedBefore(time).count();
  }

  @Override
  public void prune(Instant before) {
    versions().remove(endedBefore(before));
  }

  private SqlIdSet endedBefore(Instant time) {
    String validTo = versions().layout().main().get(Column.VALID_TO).name();
    return versions().allRows().where(row -> Sql.column(row, validTo).lt(Sql.timestamp(time)));
  }

  @Override
  public void moveBackTo(Instant now) {
    stored().ifPresent(versions -> new FutureVersions(versions, now).moveBack());
  }

  @Override
  public void drop() {
    stored().ifPresent(VersionsTable::dropTables);
    known = null;
  }
}
