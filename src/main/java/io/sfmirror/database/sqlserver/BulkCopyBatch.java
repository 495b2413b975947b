package io.sfmirror.database.sqlserver;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.load.JdbcBatch;
import io.sfmirror.database.load.TypedBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads by bulk copy. The few rows with a time that the driver would alter (see {@link
 * BulkRows#forDriver}) go by INSERT instead, with their times as text.
 */
final class BulkCopyBatch extends TypedBatch {
  private final BulkCopyLoader loader;
  private final JdbcBatch byInsert;

  BulkCopyBatch(Part part, BulkCopyLoader loader) {
    super(part);
    this.loader = loader;
    byInsert =
        new JdbcBatch(
            new Part(part.name(), part.columns().stream().map(BulkCopyBatch::timeAsText).toList()));
  }

  private static Column timeAsText(Column column) {
    return List.of(ValueKind.DATE, ValueKind.DATETIME, ValueKind.TIME)
            .contains(column.type().kind())
        ? column.with(ColumnType.text(ColumnType.UNBOUNDED))
        : column;
  }

  @Override
  public void add(@Nullable String[] values, int[] positions) {
    super.add(values, positions);
    int last = rows().size() - 1;
    if (!BulkRows.convert(rows().get(last))) {
      rows().remove(last);
      byInsert.add(values, positions);
    }
  }

  /** The rows that bulk copy does not get. */
  List<@Nullable Object[]> rowsByInsert() {
    return byInsert.rows();
  }

  @Override
  public void write(SqlConnection connection) {
    if (!rows().isEmpty()) {
      String table = connection.sql().quotedTable(part.name());
      if (!connection.call(connection.jdbc()::getAutoCommit)) {
        // The driver's transactions begin with the first statement on a table. A bulk copy need not
        // count as one, and would then commit by itself.
        connection.execute("SELECT TOP 0 1 FROM " + table);
      }
      // It cannot be cancelled. A batch is small, and LOCK_TIMEOUT ends any wait.
      connection.send(
          "INSERT BULK " + table,
          () -> {},
          () -> {
            loader.copy(connection, part, new BulkRows(part.columns(), rows()));
            return true;
          });
    }
    if (!rowsByInsert().isEmpty()) {
      byInsert.write(connection);
    }
  }
}
