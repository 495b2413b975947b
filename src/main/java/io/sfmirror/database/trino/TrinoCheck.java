package io.sfmirror.database.trino;

import io.sfmirror.database.Target;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.parquet.StagingArea;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.text.Hashes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jooq.impl.DSL;

/** What {@code check} tries out on Trino, with a table that it drops again. */
final class TrinoCheck {
  private static final String ID = "001000000000001AAA";
  private static final Pattern SCRATCH_NAME =
      Pattern.compile("sfmirror_check_(\\d{10})_[0-9a-f]{8}");
  // An older scratch table is that of a check that was killed.
  private static final Duration LONGEST_CHECK = Duration.ofHours(1);

  private final SqlConnection connection;
  private final Sql sql;
  private final Optional<Staging> staging;
  private final Loader plainLoader;
  private final String scratchName =
      "sfmirror_check_" + Instant.now().getEpochSecond() + "_" + Hashes.random();

  TrinoCheck(SqlConnection connection, Optional<Staging> staging, Loader plainLoader) {
    this.connection = connection;
    this.sql = connection.sql();
    this.staging = staging;
    this.plainLoader = plainLoader;
  }

  private Optional<StagingArea> stagingOf(String table) {
    return staging.map(place -> place.areaOf(table, sql));
  }

  Target.Readiness run() {
    // Taking over a lease needs the right to list queries.
    connection.query(
        TrinoTemplate.FIND_QUERIES, Map.of("tag", sql.literal(scratchName)), row -> true);
    if (!new Catalog(connection).hasSchema()) {
      stagingOf(scratchName).ifPresent(StagingArea::requireWritable);
      return Target.Readiness.SCHEMA_MISSING;
    }
    dropLeftovers();
    Ddl ddl = new Ddl(sql);
    Column id = sql.newColumn("id", ValueKind.ID);
    Column stamp = sql.newColumn(Column.SYNCED_AT, ValueKind.DATETIME);
    Column name = sql.newColumn("name", ValueKind.TEXT);
    connection.execute(
        ddl.createTable(new Part(scratchName, List.of(id, stamp)), "A test by sfmirror check", 0));
    try {
      connection.execute(ddl.addColumn(scratchName, name));
      Part scratch = new Part(scratchName, List.of(id, stamp, name));
      load(scratch);
      String changed =
          sql.text(
              DSL.select(
                  DSL.inline(ID).as(DSL.quotedName(id.name())),
                  DSL.inline("Merged").as(DSL.quotedName(name.name()))));
      connection.execute(scratch.updateStatements(sql, "(" + changed + ")", List.of(name)));
      connection.execute(
          new Layout(scratchName, List.of(scratch)).deleteStatements(sql, scratch.ids(connection)));
    } finally {
      if (connection.isUsable()) {
        drop(scratchName);
      }
    }
    return Target.Readiness.READY;
  }

  private void dropLeftovers() {
    long oldestInUse = Instant.now().minus(LONGEST_CHECK).getEpochSecond();
    Map<String, Object> schema = Map.of("schemaName", sql.literal(sql.schema()));
    for (String table : connection.query(Template.LIST_TABLES, schema, row -> row.getString(2))) {
      Matcher name = SCRATCH_NAME.matcher(table);
      if (name.matches() && Long.parseLong(name.group(1)) < oldestInUse) {
        drop(table);
      }
    }
  }

  private void drop(String table) {
    connection.execute(new Ddl(sql).dropTable(table));
    stagingOf(table).ifPresent(area -> area.deleteUnused(List::of));
  }

  private void load(Part scratch) {
    try (Loader loader =
        staging.map(place -> place.loaderFor(scratchName, sql)).orElse(plainLoader)) {
      RowBatch batch = loader.newBatch(scratch);
      batch.add(ID, null, null);
      batch.end();
      batch.write(connection);
    }
  }
}
