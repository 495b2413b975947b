package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.files.StoredFile;
import io.sfmirror.objects.FileField;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Ids;
import io.sfmirror.target.FileQueue;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks what is kept beside a table's rows against those rows: their versions, and their files.
 */
record VersionsAndFilesVerify(
    ReplicatedObject object,
    LockedTable table,
    @Nullable Checkpoint checkpoint,
    VerifyScope scope) {
  /**
   * What is wrong with versions or with files.
   *
   * @param ids the first of them
   * @param toRead those of them that reading their rows again would mend
   */
  record Faults(long count, List<String> ids, List<String> toRead) {
    static final Faults NONE = new Faults(0, List.of(), List.of());
  }

  /** A row that Salesforce has and the table lacks keeps its version. */
  Faults ofVersions(IdSet inSalesforce, int mostIds) {
    if (object.settings().history() == null) {
      return Faults.NONE;
    }
    if (checkpoint == null || !checkpoint.tableState().history().isCaughtUp()) {
      scope.leaveOutAndWarn("the versions", "history starts with the next sync");
      return Faults.NONE;
    }
    IdSet differing = table.versions().differingRows();
    IdSet leftOver = table.versions().withoutRow().notIn(inSalesforce);
    long count = differing.count() + leftOver.count();
    if (count == 0) {
      return Faults.NONE;
    }
    List<String> toRead = differing.first(mostIds);
    return new Faults(
        count, Stream.concat(toRead.stream(), leftOver.first(mostIds).stream()).toList(), toRead);
  }

  /** Reads every file. */
  Faults ofFiles(IdSet inSalesforce, int mostIds) {
    if (object.table().files().isEmpty()) {
      return Faults.NONE;
    }
    if (checkpoint == null || !new FilesFolder(object).isQueueComplete(checkpoint)) {
      scope.leaveOutAndWarn("the files", "the next sync has yet to go through them");
      return Faults.NONE;
    }
    AtomicLong count = new AtomicLong();
    List<String> ids = new ArrayList<>();
    for (FileField field : object.table().files()) {
      FileQueue queue = table.files(field.name());
      StoredFiles.forEachBatch(
          queue,
          table.allRows(),
          entries ->
              entries.stream()
                  .filter(entry -> !isRight(field, entry, inSalesforce))
                  .forEach(
                      entry -> {
                        if (count.incrementAndGet() <= mostIds) {
                          ids.add(entry.id());
                        }
                      }));
      long owed = queue.counts().owed();
      if (owed > 0) {
        scope.leaveOutAndWarn(
            Plural.of(owed, "file"),
            owed == 1 ? "it is still in the queue" : "they are still in the queue");
      }
    }
    return new Faults(count.get(), ids, ids);
  }

  /** A file that merely waits for its turn is no fault. */
  private boolean isRight(FileField field, FileQueue.Entry entry, IdSet inSalesforce) {
    FileQueue.Row row = entry.row();
    if (row == null || !Ids.usable(entry.id())) {
      return true;
    }
    // A failure does not count if the record is gone from Salesforce, as it has no file any more.
    if (entry.failures() > 0 && isIn(inSalesforce, entry.id())) {
      return false;
    }
    if (row.path() == null) {
      return entry.isQueued()
          || row.isFlagged()
          || field.bodyOf(row.facts()).isEmpty()
          || isDeletedAndKept(entry.id(), inSalesforce);
    }
    ObjectFolder store = new FilesFolder(object).store();
    StoredFile stored = entry.stored();
    return stored != null
        && row.pointsTo(store.pathOf(entry.id(), field.name()), stored)
        && store.has(entry.id(), field.name(), stored, /* deep= */ true);
  }

  private boolean isDeletedAndKept(String id, IdSet inSalesforce) {
    return !object.settings().deletes().appliesDeletes() && !isIn(inSalesforce, id);
  }

  private static boolean isIn(IdSet ids, String id) {
    return ids.among(List.of(id)).count() > 0;
  }
}
