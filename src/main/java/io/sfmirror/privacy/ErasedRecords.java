package io.sfmirror.privacy;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.load.RowGate;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.RowSink;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The gate of one table. It keeps erased records out, and has a {@link ProtectingFilter} protect
 * the values of the others.
 */
final class ErasedRecords implements RowGate {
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

  static ErasedRecords of(ObjectTable table) {
    return table.once(ErasedRecords.class, () -> new ErasedRecords(table));
  }

  private ErasedRecords(ObjectTable table) {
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

  private ProtectingFilter filter() {
    return table.spec().details(ProtectingFilter.class).get(0);
  }

  private Blocklist.Entries entries() {
    if (entries == null) {
      entries =
          Blocklist.Entries.of(
              new ErasureLog(table.connection()).withRoles(filter().rolesNeeded()));
    }
    return entries;
  }

  @Override
  public List<Runnable> reads() {
    return List.of(this::erasures, this::entries);
  }

  /** For one load of rows. */
  @Override
  public Passage open(List<FieldDescription> fields, RowSink next, boolean onlyCompares) {
    Blocklist blocklist = new Blocklist(erasures().erased(), entries());
    return new Passage(
        filter().before(fields, blocklist, next),
        () -> {
          if (!onlyCompares) {
            addLateRows(blocklist.found());
          }
          return blocklist.leftOut();
        });
  }

  @Override
  public IdSet keptOut() {
    return stored.erasedIds();
  }

  /**
   * Adds rows to an erasure after which they have arrived, so that an undo brings them back too.
   */
  private void addLateRows(List<Blocklist.LateRow> rows) {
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
      table
          .asLocked()
          .warn(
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

  /** The erased records whose rows or copies have yet to be removed. */
  List<String> pending() {
    return List.copyOf(erasures().toRemove());
  }

  boolean isEmpty() {
    return erasures().erased().isEmpty();
  }

  void noteRemoved(List<String> ids) {
    stored.noteRemoved(table.spec().name(), ids);
    erasures = null;
  }

  @Override
  public List<String> toReadAgain() {
    restoring = erasures().toRestore();
    return restoring;
  }

  @Override
  public void noteReadAgain() {
    erasures();
    stored.noteRestored(
        table.spec().name(),
        requireNonNullElse(restoring, requireNonNullElse(toRestoreAtStart, List.of())));
  }
}
