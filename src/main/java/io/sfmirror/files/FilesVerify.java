package io.sfmirror.files;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.LockedTable;
import io.sfmirror.files.ObjectFolder.StoredFile;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.rows.Ids;
import io.sfmirror.sync.FeatureReports.Faults;
import io.sfmirror.sync.FeatureReports.VerifyContext;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Checks a table's files against its rows. It reads every file. */
record FilesVerify(ReplicatedObject object, VerifyContext context) {
  Optional<Faults> run() {
    LockedTable table = context.locked().table();
    Checkpoint checkpoint = context.locked().stored();
    if (checkpoint == null || !new ConfiguredFolder(object).isQueueComplete(checkpoint)) {
      context.leaveOut().accept("the files", "the next sync has yet to go through them");
      return Optional.empty();
    }
    AtomicLong count = new AtomicLong();
    List<String> ids = new ArrayList<>();
    for (FileField field : FileField.allOf(object.table())) {
      FileQueue queue = FileQueue.of(table, field.name());
      queue.forEachBatch(
          table.allRows(),
          entries -> {
            for (FileQueue.Entry entry : entries) {
              if (!isRight(field, entry) && count.incrementAndGet() <= context.mostIds()) {
                ids.add(entry.id());
              }
            }
          });
      long queued = queue.counts().pending();
      if (queued > 0) {
        context
            .leaveOut()
            .accept(
                Plural.of(queued, "file"),
                queued == 1 ? "it is still in the queue" : "they are still in the queue");
      }
    }
    return Optional.of(new Faults(FileFollower.NAME, count.get(), ids, ids));
  }

  /** A file that merely waits for its turn is no fault. */
  private boolean isRight(FileField field, FileQueue.Entry entry) {
    FileColumns.Row row = entry.row();
    if (row == null || !Ids.usable(entry.id())) {
      return true;
    }
    // A failure does not count if the record is gone from Salesforce, as it has no file any more.
    if (entry.failures() > 0 && isInSalesforce(entry.id())) {
      return false;
    }
    if (row.path() == null) {
      return entry.isQueued()
          || row.isFlagged()
          || field.bodyOf(row.facts()).isEmpty()
          || (!object.settings().deletes().appliesDeletes() && !isInSalesforce(entry.id()));
    }
    ObjectFolder store = new ConfiguredFolder(object).store();
    StoredFile stored = entry.stored();
    return stored != null && row.pointsTo(stored) && store.has(stored, /* deep= */ true);
  }

  private boolean isInSalesforce(String id) {
    return context.inSalesforce().among(List.of(id)).count() > 0;
  }
}
