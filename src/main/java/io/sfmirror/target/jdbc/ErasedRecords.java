package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.rows.Blocklist;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.state.ErasureLog;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps erased records out of one locked table. */
final class ErasedRecords {
  private final ObjectTable table;

  private final ErasuresTable stored;
  // Read when first needed, and again after this run has changed them.
  private ErasuresTable.@Nullable Erasures erasures;
  private Blocklist.@Nullable Entries entries;
  // An undo can come while a sync runs, so the commit may mark only the records that this run has
  // read again. Those are the ones that it asked for by Id (restoring), or if it has read all rows,
  // the ones that were undone before it began (toRestoreAtStart).
  private @Nullable List<String> restoring;
  private @Nullable List<String> toRestoreAtStart;

  ErasedRecords(ObjectTable table) {
    this.table = table;
    this.stored = new ErasuresTable(table.connection(), table.spec().object());
  }

  private ErasuresTable.Erasures erasures() {
    if (erasures == null) {
      erasures = stored.read(table.spec().name());
      toRestoreAtStart = requireNonNullElse(toRestoreAtStart, erasures.toRestore());
    }
    return erasures;
  }

  /** For one load of rows. */
  Blocklist newBlocklist() {
    if (entries == null) {
      entries =
          Blocklist.Entries.of(
              new ErasureLog(table.connection())
                  .withRoles(table.spec().protection().filter().rolesNeeded()));
    }
    return new Blocklist(erasures().erased(), entries);
  }

  /**
   * Adds rows to an erasure after which they have arrived, so that an undo brings them back too.
   */
  void addLateRows(List<Blocklist.LateRow> rows, Consumer<String> warnings) {
    if (rows.isEmpty()) {
      return;
    }
    ErasureLog log = new ErasureLog(table.connection());
    List<String> leftOut = erasedIdsIn(rows.stream().map(Blocklist.LateRow::entry).toList());
    List<String> tables = List.of(table.spec().name());
    List<String> blocked =
        table
            .connection()
            .transaction(
                () -> {
                  List<ErasureEntry> standing = log.notUndone(withStoredRowsKept(rows, log));
                  log.add(standing);
                  stored.record(tables, leftOut);
                  // The others were left out too, so they have to be read again, as after an undo.
                  Set<String> taken = Set.copyOf(erasedIdsIn(standing));
                  stored.undo(tables, leftOut.stream().filter(id -> !taken.contains(id)).toList());
                  return List.copyOf(taken);
                });
    if (!leftOut.isEmpty()) {
      erasures = null;
      entries = null;
    }
    if (!blocked.isEmpty()) {
      warnings.accept(
          "Left out for good, as belonging to an erased record: "
              + Plural.of(blocked.size(), "row")
              + ".");
    }
  }

  /**
   * Spares the stored rows that came to point to an erased record only after the erasure. Any that
   * pointed to it before were removed when a sync searched the tables for that erasure.
   */
  private List<ErasureEntry> withStoredRowsKept(List<Blocklist.LateRow> rows, ErasureLog log) {
    List<String> pointing =
        rows.stream().filter(Blocklist.LateRow::onlyPoints).map(row -> row.entry().id()).toList();
    Set<String> present = pointing.isEmpty() ? Set.of() : table.allRows().findAll(pointing);
    List<String> unsearched = present.isEmpty() ? List.of() : log.requestsNeverSearchedFor();
    return rows.stream()
        .map(
            row -> {
              ErasureEntry entry = row.entry();
              boolean stays =
                  row.onlyPoints()
                      && present.contains(entry.id())
                      && !unsearched.contains(entry.request());
              return stays ? entry.with(entry.object(), entry.id(), ErasureEntry.Role.KEPT) : entry;
            })
        .toList();
  }

  private static List<String> erasedIdsIn(List<ErasureEntry> some) {
    return some.stream().filter(ErasureEntry::isErased).map(ErasureEntry::id).distinct().toList();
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

  List<String> toRestore() {
    restoring = erasures().toRestore();
    return restoring;
  }

  void noteRestored() {
    erasures();
    stored.noteRestored(
        table.spec().name(),
        requireNonNullElse(restoring, requireNonNullElse(toRestoreAtStart, List.of())));
  }
}
