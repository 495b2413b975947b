package io.sfmirror.database.lock;

import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** How a database keeps two runs from doing the same work. A table's lock has the table's name. */
public interface Locking {
  /** Empty if another run has it. Otherwise no write of an earlier holder can still commit. */
  Optional<Lock> tryLock(String name);

  /** How many tables {@link #advanceIfFree} takes at once. */
  default int mostTablesAtOnce() {
    return 50;
  }

  /**
   * Advances the checkpoints of tables in which no row changes. It leaves out a table that another
   * run has locked, or has written since its checkpoint was read.
   *
   * @param alongWith is given the names of the others, unless there are none, for what is to be
   *     stored with their checkpoints
   * @return those names
   */
  Set<String> advanceIfFree(
      List<CheckpointTable.Advance> advances,
      CheckpointCodec codec,
      BiConsumer<SqlConnection, Set<String>> alongWith);
}
