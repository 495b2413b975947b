package io.sfmirror.target.jdbc;

import static java.util.stream.Collectors.groupingBy;

import io.sfmirror.rows.Blocklist;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.state.ErasureLog;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps erased records out of one locked table. */
final class ErasedRecords {
  private final ObjectTable table;

  private final ErasuresTable stored;
  // Read once, when it is first needed. What is erased later stays pending for the next run.
  private ErasuresTable.@Nullable Erasures erasures;
  private @Nullable Map<String, List<ErasureEntry>> entriesById;

  ErasedRecords(ObjectTable table) {
    this.table = table;
    this.stored = new ErasuresTable(table.connection(), table.spec().object());
  }

  private ErasuresTable.Erasures erasures() {
    if (erasures == null) {
      erasures = stored.read(table.spec().name());
    }
    return erasures;
  }

  /** For one load of rows. */
  Blocklist newBlocklist() {
    if (entriesById == null) {
      entriesById =
          new ErasureLog(table.connection())
              .withRoles(table.spec().protection().filter().rolesNeeded()).stream()
                  .collect(groupingBy(ErasureEntry::id));
    }
    return new Blocklist(erasures().erased(), entriesById);
  }

  /**
   * Adds rows to an erasure after which they have arrived, so that an undo brings them back too.
   */
  void addLateRows(List<ErasureEntry> entries) {
    if (entries.isEmpty()) {
      return;
    }
    ErasureLog log = new ErasureLog(table.connection());
    table
        .connection()
        .atomically(
            () -> {
              log.add(entries);
              stored.record(
                  List.of(table.spec().name()),
                  entries.stream()
                      .filter(ErasureEntry::isErased)
                      .map(ErasureEntry::id)
                      .distinct()
                      .toList());
            });
  }

  List<String> toRestore() {
    return erasures().toRestore();
  }

  void noteRestored() {
    stored.noteRestored(table.spec().name(), toRestore());
  }

  List<String> pending() {
    return List.copyOf(erasures().toRemove());
  }

  Optional<IdSet> ids() {
    return erasures().erased().isEmpty() ? Optional.empty() : Optional.of(stored.erasedIds());
  }

  void noteRemoved(List<String> ids) {
    stored.noteRemoved(table.spec().name(), ids);
    erasures = null;
  }
}
