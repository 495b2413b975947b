package io.sfmirror.database.ordered;

import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends the rows inside INSERT statements, as {@link JsonRows}. */
final class JsonLoader implements Loader {
  @Override
  public RowBatch newBatch(Part part) {
    return new JsonBatch(part);
  }

  /** JsonRows splits a batch that is too long, so this only keeps most to one statement. */
  @Override
  public int largestBatch(int largestPacket) {
    return largestPacket / 10 * 9;
  }

  @Override
  public Optional<String> refusal(Part part, @Nullable String[] values, int largestPacket) {
    return new JsonRows(part.columns()).fits(values, largestPacket)
        ? Optional.empty()
        : Optional.of(
            "The row is too large for a statement of "
                + largestPacket
                + " characters. Set target.staging");
  }

  private static final class JsonBatch implements RowBatch {
    private final Part part;
    private final JsonRows rows;

    JsonBatch(Part part) {
      this.part = part;
      this.rows = new JsonRows(part.columns());
    }

    @Override
    public void add(@Nullable String[] values, int[] positions) {
      rows.add(RowBatch.pick(values, positions));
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
}
