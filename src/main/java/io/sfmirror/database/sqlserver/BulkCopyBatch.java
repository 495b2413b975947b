package io.sfmirror.database.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.load.JdbcBatch;
import io.sfmirror.database.load.TypedBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.ValueKind;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Loads by bulk copy. The few rows with a time that the driver would alter (see {@link
 * BulkRows#forDriver}) go by INSERT instead, with their times as text.
 */
final class BulkCopyBatch extends TypedBatch {
  private final JdbcBatch byInsert;

  BulkCopyBatch(Part part) {
    super(part);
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
      // It cannot be cancelled. A batch is small, and LOCK_TIMEOUT ends any wait.
      connection.send("INSERT BULK " + table, () -> {}, () -> copy(connection, table));
    }
    if (!rowsByInsert().isEmpty()) {
      byInsert.write(connection);
    }
  }

  private boolean copy(SqlConnection connection, String table) throws SQLException {
    // By default it gives up after a minute, skips the user's constraints and triggers, and puts
    // the columns' defaults in place of nulls.
    SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
    options.setBulkCopyTimeout(0);
    options.setCheckConstraints(true);
    options.setFireTriggers(true);
    options.setKeepNulls(true);
    try (SQLServerBulkCopy copy =
        new SQLServerBulkCopy(connection.jdbc().unwrap(SQLServerConnection.class))) {
      copy.setBulkCopyOptions(options);
      copy.setDestinationTableName(table);
      for (int i = 0; i < part.columns().size(); i++) {
        copy.addColumnMapping(i + 1, part.columns().get(i).name());
      }
      copy.writeToServer(new BulkRows(part.columns(), rows()));
      return true;
    } catch (SQLException e) {
      // The driver first reads the table's columns. If that fails, as on a lock, its own error has
      // neither the server's number nor its message.
      throw e.getErrorCode() == 0 && e.getCause() instanceof SQLException ofServer ? ofServer : e;
    }
  }
}
