package io.sfmirror.database;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads through a plain JDBC batch, which every driver has. */
final class JdbcBatch extends TypedBatch {
  private final String table;
  private final List<Column> columns;

  JdbcBatch(String table, List<Column> columns) {
    super(columns);
    this.table = table;
    this.columns = columns;
  }

  @Override
  public void write(DatabaseSession session) throws SQLException {
    String sql =
        "INSERT INTO "
            + session.sql().table(table)
            + " ("
            + session.sql().names(columns)
            + ") VALUES (?"
            + ", ?".repeat(columns.size() - 1)
            + ")";
    DatabaseSession.log(sql);
    try (PreparedStatement insert = session.connection().prepareStatement(sql)) {
      for (@Nullable Object[] row : rows()) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }
}
