package io.sfmirror.database.lock;

import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.objects.TableSpec;

/**
 * A named lock that this run holds, and the connection on which the work under it is done. Closing
 * it frees both.
 */
public interface Lock extends AutoCloseable {
  /** If the lock can be lost, as a lease can, every write on this connection fails once it is. */
  SqlConnection connection();

  /** A name for the table's main work table, which no other run uses meanwhile. */
  String workTableName(TableSpec table);

  /** Whether the last holder died or failed, in a way that no rollback has undone. */
  default boolean needsCleanUp() {
    return false;
  }

  /** If it is true when the lock is freed, the clean-up passes to the next holder. */
  default void setNeedsCleanUp(boolean needed) {}

  @Override
  void close();
}
