package io.sfmirror.target.jdbc.trino;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.ReadOnlyTable.Extent;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.jdbc.JdbcInspector;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.merge.SingleMerge;
import io.sfmirror.target.jdbc.merge.VersionWriter;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.PendingVersionsTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.Record3;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads the highest watermark and the emptiness of many tables in one statement, as each statement
 * takes Trino a while.
 */
final class TrinoInspector extends JdbcInspector {
  // Each table takes two of a query's stages, of which Trino allows 150 and warns from 50 on.
  private static final int TABLES_PER_QUERY = 20;

  private final Map<String, TableSpec> listed = new LinkedHashMap<>();
  private @Nullable Map<String, ReadOnlyTable.Extent> extents;

  TrinoInspector(ConnectionPool pool, SqlConnection connection) {
    super(pool, connection);
  }

  @Override
  public void readCatalog(List<TableSpec> tables) {
    super.readCatalog(tables);
    tables.forEach(table -> listed.put(table.name(), table));
  }

  @Override
  public ReadOnlyTable table(TableSpec spec) {
    return new ObjectTable(connection, spec, catalog) {
      @Override
      public Extent extent(FieldDescription field) {
        return knownExtent(spec)
            .filter(known -> field.equals(spec.changeFields().watermark()))
            .orElseGet(() -> super.extent(field));
      }

      @Override
      public boolean isEmpty() {
        return knownExtent(spec).map(Extent::isEmpty).orElseGet(super::isEmpty);
      }
    };
  }

  /** The first call reads those of all the tables that {@link #readCatalog} was given. */
  private Optional<ReadOnlyTable.Extent> knownExtent(TableSpec spec) {
    if (extents == null) {
      extents = new HashMap<>();
      for (List<TableSpec> batch : Batches.of(List.copyOf(listed.values()), TABLES_PER_QUERY)) {
        extents.putAll(readExtents(batch));
      }
    }
    return Optional.ofNullable(extents.get(spec.name()));
  }

  private Map<String, ReadOnlyTable.Extent> readExtents(List<TableSpec> specs) {
    Map<String, ReadOnlyTable.Extent> found = new HashMap<>();
    try {
      specs.stream()
          .map(spec -> new ObjectTable(connection, spec, catalog))
          .filter(ObjectTable::exists)
          .map(this::extentQuery)
          .reduce(Select::unionAll)
          .map(connection::fetch)
          .orElse(List.of())
          .forEach(row -> found.put(row.value1(), extent(row)));
    } catch (Failure e) {
      // One table may be to blame, and must not stop the others.
      LoggerFactory.getLogger(TrinoInspector.class).debug("The tables are asked one by one", e);
    }
    return found;
  }

  /** Yields the table's name, its highest watermark and its number of rows. */
  private Select<Record3<String, String, Long>> extentQuery(ObjectTable table) {
    FieldDescription watermark = table.spec().changeFields().watermark();
    Column column = watermark == null ? null : table.findColumn(watermark.name());
    return DSL.select(
            DSL.inline(table.spec().name()),
            column == null ? DSL.inline((String) null) : Part.maxAsText(column),
            DSL.count().coerce(Long.class))
        .from(connection.sql().table(table.spec().name()));
  }

  private ReadOnlyTable.Extent extent(Record3<String, String, Long> row) {
    FieldDescription watermark =
        requireNonNull(listed.get(row.value1())).changeFields().watermark();
    return new ReadOnlyTable.Extent(
        row.value3() == 0, watermark == null ? null : Part.watermark(watermark, row.value2()));
  }

  @Override
  protected List<String> mergeStatements(ObjectTable table, ChangeSet changes) {
    SingleMerge merge = new SingleMerge(table, changes);
    List<String> statements = new ArrayList<>(merge.statements());
    Versioning versioning = changes.versioning();
    if (versioning != null) {
      PendingVersionsTable pending = new PendingVersionsTable(connection, table.spec().name());
      statements.add(0, pending.addStatement(merge.pendingVersions()));
      VersionWriter.pretending(table, versioning, statements::addAll).forPendingRows(pending);
    }
    return statements;
  }
}
