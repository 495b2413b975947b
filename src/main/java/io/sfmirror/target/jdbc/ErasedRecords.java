package io.sfmirror.target.jdbc;

import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps erased records out of one locked table. */
final class ErasedRecords {
  private final ObjectTable table;
  private final RejectsTable rejects;
  private final ErasuresTable stored;
  // Read once, when it is first needed. What is erased later stays pending for the next run.
  private ErasuresTable.@Nullable Erasures erasures;

  ErasedRecords(ObjectTable table, RejectsTable rejects) {
    this.table = table;
    this.rejects = rejects;
    this.stored = new ErasuresTable(table.connection(), table.spec().object());
  }

  private ErasuresTable.Erasures erasures() {
    if (erasures == null) {
      erasures = stored.read(table.spec().name());
    }
    return erasures;
  }

  Set<String> ids() {
    return erasures().erased();
  }

  List<String> toRestore() {
    return erasures().toRestore();
  }

  void noteRestored() {
    stored.noteRestored(table.spec().name(), toRestore());
  }

  /** Whether some have been erased since the table last had a commit. */
  boolean areNew() {
    return !erasures().toRemove().isEmpty();
  }

  SqlIdSet asIdSet() {
    return ids().isEmpty() ? SqlIdSet.none(table.connection()) : stored.erasedIds();
  }

  /**
   * Deletes their rows whatever the delete mode is, and returns how many there were. Every merge
   * does this, so rows that a restored backup has brought back go again.
   */
  long remove() {
    if (ids().isEmpty()) {
      return 0;
    }
    SqlConnection connection = table.connection();
    SqlIdSet erased = stored.erasedIds();
    long rows = table.allRows().in(erased).count();
    if (rows > 0) {
      connection.execute(table.layout().deleteStatements(connection.sql(), erased));
    }
    rejects.remove(erased);
    if (!erasures().toRemove().isEmpty()) {
      new RunsTable(connection).removeDatabaseErrors(table.spec().name());
    }
    return rows;
  }

  void noteRemoved() {
    stored.noteRemoved(table.spec().name(), erasures().toRemove());
  }
}
