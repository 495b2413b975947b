package io.sfmirror.target.jdbc.load;

import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.JsonRows;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads Trino by statements that have the rows in them, as JSON. */
final class JsonBatch implements RowBatch {
  private final Part part;
  private final JsonRows rows;

  JsonBatch(Part part) {
    this.part = part;
    this.rows = new JsonRows(part.columns());
  }

  static @Nullable String[] pick(@Nullable String[] values, int[] positions) {
    return IntStream.of(positions).mapToObj(i -> values[i]).toArray(String[]::new);
  }

  @Override
  public void add(@Nullable String[] values, int[] positions) {
    rows.add(pick(values, positions));
  }

  @Override
  public boolean isFull(int limit) {
    return rows.length() >= limit;
  }

  @Override
  public void write(SqlConnection connection) {
    Sql sql = connection.sql();
    rows.queries(sql).forEach(query -> connection.execute(rows.insert(sql, part.name(), query)));
  }
}
