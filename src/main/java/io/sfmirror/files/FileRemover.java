package io.sfmirror.files;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.S3Config;
import io.sfmirror.database.LockedTable;
import io.sfmirror.files.ObjectFolder.StoredFile;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that a table has stored, and their removal. It needs neither Salesforce nor the key
 * {@code blobs}.
 */
record FileRemover(LockedTable table, FilesState state, ObjectFolder store, S3Config s3) {
  /** Empty unless files have been stored for the table. */
  static Optional<FileRemover> of(LockedTable table, @Nullable Checkpoint checkpoint, S3Config s3) {
    FilesState state = FilesState.of(checkpoint);
    if (checkpoint == null || state == null) {
      return Optional.empty();
    }
    ObjectFolder store = ObjectFolder.storedAt(state.directory(), s3, checkpoint.object());
    return Optional.of(new FileRemover(table, state, store, s3));
  }

  /** The table's folders in the directories that {@code blobs} named before. */
  List<ObjectFolder> formerFolders() {
    return state.formerDirectories().stream()
        .sorted()
        .map(directory -> ObjectFolder.storedAt(directory, s3, table.spec().object()))
        .filter(folder -> folder.belongsTo(table))
        .toList();
  }

  /** Of the queued files, as after an erasure. */
  void removeThoseWithoutRows() {
    state.fields().forEach(field -> removeQueued(field, entry -> entry.row() == null));
  }

  /**
   * False if the folder is not to be found, as on another machine, or has become another
   * database's.
   */
  private boolean isInReach() {
    return store.exists() && !store.isAnothers(table);
  }

  /** For a field that a privacy rule now covers. */
  void removeAll(String field) {
    FileQueue queue = FileQueue.of(table, field);
    queue.enqueueAll();
    queue.enqueueStored();
    queue.columns().clearVersions();
    removeQueued(field, entry -> true);
    if (isInReach()) {
      // These are files that the database does not know of, as after a restore.
      store.removeField(field);
    }
  }

  /**
   * For a field whose files are no longer downloaded. All that may be left to do is to remove some.
   */
  void emptyQueue(String field, boolean isProtected) {
    Predicate<FileQueue.Entry> mustGo = entry -> isProtected || entry.row() == null;
    removeQueued(field, mustGo);
    FileQueue queue = FileQueue.of(table, field);
    queue.forEachBatch(queue.queued(), entries -> queue.dequeue(idsOf(entries, mustGo.negate())));
  }

  /** If the folder is out of reach, its files stay in the queue, and count as failed. */
  private void removeQueued(String field, Predicate<FileQueue.Entry> which) {
    FileQueue queue = FileQueue.of(table, field);
    boolean isInReach = isInReach();
    String why =
        "%s is not to be found from this machine, or is another database's. The next sync that finds that folder does it. If it is gone for good, %s."
            .formatted(store.name(), store.howToStartEmpty());
    AtomicLong left = new AtomicLong();
    queue.forEachBatch(
        queue.unchecked(),
        entries -> {
          if (isInReach) {
            remove(field, idsOf(entries, which));
            return;
          }
          queue.columns().clearPaths(idsOf(entries, which));
          queue.dequeue(idsOf(entries, which.and(entry -> entry.stored() == null)));
          List<String> unreached = idsOf(entries, which.and(entry -> entry.stored() != null));
          queue.noteUnreachable(unreached, "It has yet to be removed, as " + why);
          left.addAndGet(unreached.size());
        });
    if (left.get() > 0) {
      table.warn(Plural.of(left.get(), "file has", "files have") + " yet to be removed, as " + why);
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
    FileQueue queue = FileQueue.of(table, field);
    queue.columns().clearPaths(ids);
    ids.stream().filter(Ids::usable).forEach(id -> store.discardPartial(id, field));
    Set<String> withFiles = queue.removeUnusedFiles(store, ids, List.of());
    // While a record has any file left, an erasure has to find it among the stored ones.
    queue.forgetStored(ids.stream().filter(id -> !withFiles.contains(id)).toList());
    queue.dequeue(ids);
  }

  /**
   * For records that have lost old versions. If the run dies before this, or the folder is out of
   * reach, their files are found later as orphans.
   */
  void removeAfterPruning(String field, List<String> ids) {
    if (ids.isEmpty() || !isInReach()) {
      return;
    }
    FileQueue queue = FileQueue.of(table, field);
    for (List<String> batch : Batches.of(ids, Batches.IDS_PER_STATEMENT)) {
      List<FileQueue.Entry> entries = queue.entries(batch);
      // A row that has been loaded anew may not point to its file yet.
      List<String> latest =
          entries.stream()
              .filter(entry -> entry.row() != null)
              .flatMap(entry -> Stream.ofNullable(entry.stored()))
              .map(StoredFile::path)
              .toList();
      Set<String> withFiles = queue.removeUnusedFiles(store, batch, latest);
      queue.forgetStored(
          idsOf(entries, entry -> entry.row() == null && !withFiles.contains(entry.id())));
    }
  }
}
