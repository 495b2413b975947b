package io.sfmirror.database.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps the driver's bulk copies from batch to batch, as each new one first asks the server for the
 * table's columns. They hold nothing that needs closing.
 */
final class BulkCopyLoader implements Loader {
  /** Once a column has been widened, the part is another. */
  private record Key(SqlConnection connection, Part part) {}

  // From 5,000 locks in one statement on, the server locks the whole table. That would keep out
  // readers, and a direct load's second connection.
  private static final int ROWS_PER_STATEMENT = 4000;

  private final Map<Key, SQLServerBulkCopy> copies = new ConcurrentHashMap<>();

  @Override
  public BulkCopyBatch newBatch(Part part) {
    return new BulkCopyBatch(part, this);
  }

  void copy(SqlConnection connection, Part part, BulkRows rows) throws SQLException {
    Key key = new Key(connection, part);
    SQLServerBulkCopy copy = copies.get(key);
    if (copy == null) {
      copy = newCopy(connection, part);
      copies.put(key, copy);
    }
    try {
      copy.writeToServer(rows);
    } catch (SQLException e) {
      // If asking for the columns fails, as on a lock, the driver wraps the server's error in one
      // without its number or its message.
      throw e.getErrorCode() == 0 && e.getCause() instanceof SQLException ofServer ? ofServer : e;
    }
  }

  private static SQLServerBulkCopy newCopy(SqlConnection connection, Part part)
      throws SQLException {
    // By default it gives up after a minute, skips the user's constraints and triggers, and puts
    // the columns' defaults in place of nulls.
    SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
    options.setBulkCopyTimeout(0);
    options.setCheckConstraints(true);
    options.setFireTriggers(true);
    options.setKeepNulls(true);
    options.setBatchSize(ROWS_PER_STATEMENT);
    SQLServerBulkCopy copy =
        new SQLServerBulkCopy(connection.jdbc().unwrap(SQLServerConnection.class));
    copy.setBulkCopyOptions(options);
    copy.setDestinationTableName(connection.sql().quotedTable(part.name()));
    for (int i = 0; i < part.columns().size(); i++) {
      copy.addColumnMapping(i + 1, part.columns().get(i).name());
    }
    return copy;
  }
}
