package io.sfmirror.database.trino;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Record3;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.slf4j.LoggerFactory;

/**
 * Reads the highest watermark and the emptiness of many tables in one statement, as each statement
 * takes Trino a while.
 */
final class Extents {

  // Each table takes two of a query's stages, of which Trino allows 150 and warns from 50 on.
  private static final int TABLES_PER_QUERY = 20;

  private Extents() {}

  /** By table name. */
  static Map<String, RowsTable.Extent> of(Stream<RowsTable> tables) {
    Map<String, RowsTable.Extent> found = new HashMap<>();
    for (List<RowsTable> batch :
        Batches.of(tables.filter(RowsTable::exists).toList(), TABLES_PER_QUERY)) {
      try {
        Map<String, RowsTable> byName =
            batch.stream().collect(toMap(table -> table.spec().name(), table -> table));
        batch
            .get(0)
            .connection()
            .fetch(batch.stream().map(Extents::query).reduce(Select::unionAll).orElseThrow())
            .forEach(
                row ->
                    found.put(row.value1(), extent(requireNonNull(byName.get(row.value1())), row)));
      } catch (Failure e) {
        // One table may be to blame, and must not stop the others.
        LoggerFactory.getLogger(Extents.class).debug("The tables are asked one by one", e);
      }
    }
    return found;
  }

  /** Yields the table's name, its highest watermark and its number of rows. */
  private static Select<Record3<String, String, Long>> query(RowsTable table) {
    Sql sql = table.connection().sql();
    FieldDescription watermark = table.spec().changeFields().watermark();
    Column column = watermark == null ? null : table.findColumn(watermark.name());
    return DSL.select(
            DSL.inline(table.spec().name()),
            column == null ? DSL.inline((String) null) : Part.maxAsText(sql, column),
            DSL.count().coerce(Long.class))
        .from(sql.table(table.spec().name()));
  }

  private static RowsTable.Extent extent(RowsTable table, Record3<String, String, Long> row) {
    FieldDescription watermark = table.spec().changeFields().watermark();
    return new RowsTable.Extent(
        row.value3() == 0, watermark == null ? null : Part.watermark(watermark, row.value2()));
  }
}
