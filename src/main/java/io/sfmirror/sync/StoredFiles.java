package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.config.S3Config;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.target.FileQueue;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The files that a table has stored, and their removal. It needs neither Salesforce nor the key
 * {@code blobs}.
 */
public record StoredFiles(LockedTable table, FileMarks marks, ObjectFolder store) {
  static final int IDS_PER_STATEMENT = 500;

  /** Empty unless files have been stored for the table. */
  public static Optional<StoredFiles> of(
      LockedTable table, @Nullable Checkpoint checkpoint, S3Config s3) {
    return Optional.ofNullable(checkpoint)
        .flatMap(
            known ->
                Optional.ofNullable(known.tableState().files())
                    .map(
                        marks ->
                            new StoredFiles(
                                table,
                                marks,
                                ObjectFolder.storedAt(marks.directory(), s3, known.object()))));
  }

  /** Hands over the entries of these Ids, a batch at a time. */
  static void forEachBatch(FileQueue queue, IdSet ids, Consumer<List<FileQueue.Entry>> action) {
    ids.forEachPage(
        page ->
            Batches.of(page, IDS_PER_STATEMENT)
                .forEach(batch -> action.accept(queue.entries(batch))));
  }

  /** Of the queued files, as after an erasure. */
  void removeThoseWithoutRows(Consumer<String> warnings) {
    marks.fields().forEach(field -> removeQueued(field, entry -> entry.row() == null, warnings));
  }

  /**
   * False if the folder is not to be found, as on another machine, or has become another
   * database's.
   */
  private boolean isInReach() {
    return store.exists()
        && store.note().stream()
            .allMatch(note -> note.admits(table.filesOwner(), /* hasStoredFiles= */ true));
  }

  /** For a field that a privacy rule now covers. */
  void removeAll(String field, Consumer<String> warnings) {
    table.files(field).enqueueAll();
    table.files(field).enqueueStored();
    removeQueued(field, entry -> true, warnings);
    if (isInReach()) {
      // These are files that the database does not know of, as after a restore.
      store.forEachWithFile(field, ids -> ids.forEach(id -> store.remove(id, field)));
    }
    table.files(field).clearSha256InVersions();
  }

  /**
   * For a field whose files are no longer downloaded. All that may be left to do is to remove some.
   */
  void emptyQueue(String field, boolean isProtected, Consumer<String> warnings) {
    Predicate<FileQueue.Entry> mustGo = entry -> isProtected || entry.row() == null;
    removeQueued(field, mustGo, warnings);
    FileQueue queue = table.files(field);
    forEachBatch(queue, queue.queued(), entries -> queue.dequeue(idsOf(entries, mustGo.negate())));
  }

  /** If the folder is out of reach, its files stay in the queue, and count as failed. */
  private void removeQueued(
      String field, Predicate<FileQueue.Entry> which, Consumer<String> warnings) {
    FileQueue queue = table.files(field);
    boolean isInReach = isInReach();
    String why =
        "%s is not to be found from this machine, or is another database's. The next sync that finds that folder does it. If it is gone for good, %s."
            .formatted(store.name(), store.howToStartEmpty());
    AtomicLong left = new AtomicLong();
    forEachBatch(
        queue,
        queue.unchecked(),
        entries -> {
          if (isInReach) {
            remove(field, idsOf(entries, which));
            return;
          }
          queue.clearPaths(idsOf(entries, which));
          queue.dequeue(idsOf(entries, which.and(entry -> entry.stored() == null)));
          List<String> unreached = idsOf(entries, which.and(entry -> entry.stored() != null));
          queue.noteUnreachable(unreached, "It has yet to be removed, as " + why);
          left.addAndGet(unreached.size());
        });
    if (left.get() > 0) {
      warnings.accept(
          Plural.of(left.get(), "file has", "files have") + " yet to be removed, as " + why);
    }
  }

  private static List<String> idsOf(
      List<FileQueue.Entry> entries, Predicate<FileQueue.Entry> which) {
    return entries.stream().filter(which).map(FileQueue.Entry::id).toList();
  }

  /**
   * In this order, a run that dies leaves no row pointing to a missing file, and no file that
   * nothing knows of.
   */
  void remove(String field, List<String> ids) {
    FileQueue queue = table.files(field);
    queue.clearPaths(ids);
    ids.stream().filter(Ids::usable).forEach(id -> store.remove(id, field));
    queue.forgetStored(ids);
    queue.dequeue(ids);
  }
}
