package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.files.FileStore;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.target.FileQueue;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The files that a table has on disk, and their removal. It needs neither Salesforce nor the key
 * {@code blobs}.
 */
public record StoredFiles(LockedTable table, FileMarks marks, FileStore store) {
  private static final int IDS_PER_STATEMENT = 500;

  /** Empty unless files have been stored for the table. */
  public static Optional<StoredFiles> of(LockedTable table, @Nullable Checkpoint checkpoint) {
    return Optional.ofNullable(checkpoint)
        .flatMap(
            known ->
                Optional.ofNullable(known.tableState().files())
                    .map(
                        marks ->
                            new StoredFiles(
                                table,
                                marks,
                                new FileStore(Path.of(marks.directory()), known.object()))));
  }

  /** Hands over the entries of these Ids, a batch at a time. */
  static void forEachBatch(FileQueue queue, IdSet ids, Consumer<List<FileQueue.Entry>> action) {
    ids.forEachPage(
        page ->
            Batches.of(page, IDS_PER_STATEMENT)
                .forEach(batch -> action.accept(queue.entries(batch))));
  }

  /**
   * Removes the files of erased records. If they are on another machine, the table's next sync
   * there does it.
   */
  public void removeErased(Consumer<String> warnings) {
    if (store.exists()) {
      marks.fields().forEach(this::removeThoseWithoutRows);
    } else {
      warnings.accept(
          "No files were removed, as "
              + store.folder()
              + " is not on this machine. The table's next sync removes them.");
    }
  }

  private void removeThoseWithoutRows(String field) {
    FileQueue queue = table.files(field);
    forEachBatch(
        queue,
        queue.unchecked(),
        entries ->
            remove(
                field,
                entries.stream()
                    .filter(entry -> entry.row() == null)
                    .map(FileQueue.Entry::id)
                    .toList()));
  }

  /**
   * For a field whose files are no longer downloaded. Erasures are all that is left to do for it.
   */
  void emptyQueue(String field) {
    removeThoseWithoutRows(field);
    FileQueue queue = table.files(field);
    forEachBatch(
        queue,
        queue.queued(),
        entries -> queue.dequeue(entries.stream().map(FileQueue.Entry::id).toList()));
  }

  /** For a field that a privacy rule now covers. */
  void removeAll(String field) {
    FileQueue queue = table.files(field);
    queue.checkAll();
    forEachBatch(
        queue,
        queue.unchecked(),
        entries -> remove(field, entries.stream().map(FileQueue.Entry::id).toList()));
    queue.clearHistory();
  }

  /**
   * In this order, a run that dies leaves no row pointing to a missing file, and no file that
   * nothing knows of.
   */
  void remove(String field, List<String> ids) {
    FileQueue queue = table.files(field);
    queue.unlink(ids);
    ids.stream().filter(Ids::usable).forEach(id -> store.remove(id, field));
    queue.forget(ids);
    queue.dequeue(ids);
  }
}
