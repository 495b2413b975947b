package io.sfmirror.database.load;

import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Stands between Salesforce and everything that stores a row of one table. It may change values,
 * and keep records out.
 */
public interface RowGate {
  /**
   * One load's way through the gate.
   *
   * @param finish is called on the thread that owns the connection, once all rows are written. It
   *     gives the Ids that were kept out.
   */
  record Passage(RowSink sink, Supplier<Set<String>> finish) {}

  /**
   * Each row has the values of these fields, the Id first. {@code onlyCompares} says that none will
   * reach the table.
   */
  Passage open(List<FieldDescription> fields, RowSink next, boolean onlyCompares);

  /** What it reads when it is first used, for {@link SqlConnection#readAhead}. */
  default List<Runnable> reads() {
    return List.of();
  }

  /** The records that it keeps out. */
  IdSet keptOut();

  /** The records that it no longer keeps out, and that no run has read since. */
  List<String> toReadAgain();

  /** Is part of the commit of a run that has read those. */
  void noteReadAgain();

  /** The gate that lets every row through as it is. */
  record Open(SqlConnection connection) implements RowGate {
    @Override
    public Passage open(List<FieldDescription> fields, RowSink next, boolean onlyCompares) {
      return new Passage(next, Set::of);
    }

    @Override
    public IdSet keptOut() {
      return IdSet.none(connection);
    }

    @Override
    public List<String> toReadAgain() {
      return List.of();
    }

    @Override
    public void noteReadAgain() {}
  }
}
