package io.sfmirror.database.load;

import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.PreparedStatement;
import java.util.Collections;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Loads through a plain JDBC batch, which every driver has. */
public final class JdbcBatch extends TypedBatch {
  public JdbcBatch(Part part) {
    super(part);
  }

  @Override
  public void write(SqlConnection connection) {
    Sql sql = connection.sql();
    String text =
        sql.text(
            DSL.insertInto(sql.table(part.name()), part.jooqColumns())
                .values(Collections.nCopies(part.columns().size(), DSL.field("?"))));
    connection.run(
        () -> {
          try (PreparedStatement insert = connection.jdbc().prepareStatement(text)) {
            for (@Nullable Object[] row : rows()) {
              for (int i = 0; i < row.length; i++) {
                insert.setObject(i + 1, row[i]);
              }
              insert.addBatch();
            }
            connection.send(text, insert::cancel, insert::executeBatch);
          }
        });
  }
}
