package io.sfmirror.target.jdbc.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;

/** Loads MySQL by one INSERT of many rows, for servers that do not allow LOAD DATA. */
final class InsertBatch extends TextBatch {
  InsertBatch(Part part) {
    super(part, Format.VALUES);
  }

  /**
   * The rows are already escaped, as doing that through jOOQ would slow every load. The last one's
   * comma is left off.
   */
  @Override
  public void write(SqlConnection connection) {
    connection.execute(
        statement(connection.sql(), "INSERT INTO {0} ({1}) VALUES ")
            + new String(bytes(), 0, size() - 1, UTF_8));
  }
}
