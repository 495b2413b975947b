package io.sfmirror.target.jdbc.load;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * The destination of a large first load: the empty table itself. It commits at the ends of pages,
 * with the cursor to go on from.
 */
public final class DirectLoad implements Destination {
  private final ObjectTable table;
  private final SqlConnection connection;
  private final ObjLongConsumer<String> saveCursor;
  private final LongConsumer onCommit;
  private long written;
  private long committed;
  private String lastCursor = "";

  /**
   * {@code saveCursor} is also given the number of rows that this load has written. It runs in the
   * transaction that holds them.
   */
  public DirectLoad(ObjectTable table, ObjLongConsumer<String> saveCursor, LongConsumer onCommit) {
    this.table = table;
    this.connection = table.connection();
    this.saveCursor = saveCursor;
    this.onCommit = onCommit;
  }

  public long written() {
    return written;
  }

  public long committed() {
    return committed;
  }

  @Override
  public List<Part> parts() {
    return table.layout().parts().stream()
        .map(part -> new Part(part.name(), table.loadedColumns(part)))
        .toList();
  }

  @Override
  public void write(List<RowBatch> batches, int rows) {
    batches.forEach(batch -> batch.write(connection));
    written += rows;
  }

  /**
   * DDL commits on MySQL, so this commits part of a page. If the run dies before the page ends, the
   * next one finds more rows than the cursor says, and starts over.
   */
  @Override
  public void widen(FieldDescription field, ColumnType type) {
    commit();
    table.apply(table.altering(field, type));
    commit();
  }

  @Override
  public boolean wantsPageEnds() {
    return true;
  }

  /**
   * A cursor that comes before any row names the Bulk job. It is saved at once, so that a later run
   * does not have to wait for a new job.
   */
  @Override
  public void pageEnd(String cursor) {
    lastCursor = cursor;
    if (written == 0
        || written - committed >= connection.sql().properties().number("commit.rows")) {
      saveCursor.accept(cursor, written);
      commit();
    }
  }

  /** For when all rows are written. */
  public void commitAtLastPageEnd() {
    if (written > committed) {
      saveCursor.accept(lastCursor, written);
      commit();
    }
  }

  private void commit() {
    connection.commit();
    onCommit.accept(written - committed);
    committed = written;
  }
}
