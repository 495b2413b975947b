package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads PostgreSQL by COPY. */
final class CopyBatch extends TextBatch {
  CopyBatch(Part part) {
    super(part, Format.TABS);
  }

  @Override
  public void write(SqlConnection connection) {
    String text = statement(connection.sql(), "COPY {0} ({1}) FROM STDIN");
    PGConnection postgres = connection.call(() -> connection.jdbc().unwrap(PGConnection.class));
    connection.send(
        text,
        postgres::cancelQuery,
        () -> {
          CopyIn copy = postgres.getCopyAPI().copyIn(text);
          copy.writeToCopy(bytes(), 0, size());
          return copy.endCopy();
        });
  }
}
