package io.sfmirror.sync;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.objects.FileField;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.SyncResult;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Target;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings one object's files in line with its rows, after those are committed. Whatever stops it,
 * the queue in the target says what is left.
 */
public final class ObjectFiles {

  private final ReplicatedObject object;
  private final FilesFolder folder;
  private final Target target;
  private final Source source;
  private final Tally tally;

  public ObjectFiles(ReplicatedObject object, Target target, Source source, Tally tally) {
    this.object = object;
    this.folder = new FilesFolder(object);
    this.target = target;
    this.source = source;
    this.tally = tally;
  }

  /**
   * Stops early, once the downloads under way have ended, if {@code changesAreWaiting}. {@code now}
   * is by Salesforce's clock.
   */
  public SyncResult run(SyncRequest request, Instant now, BooleanSupplier changesAreWaiting) {
    tally.beginUpkeep();
    locked(table -> check(table, request, now));
    if (tally.filesOwed() > 0) {
      Optional<Failure> stoppedBy = download(now, changesAreWaiting);
      locked(this::count);
      if (stoppedBy.isPresent()) {
        throw stoppedBy.get();
      }
    }
    return tally.success();
  }

  private void locked(Consumer<LockedTable> work) {
    try (LockedTable table = target.lock(object.table(), tally::warn)) {
      work.accept(table);
    }
  }

  private void check(LockedTable table, SyncRequest request, Instant now) {
    Checkpoint checkpoint = table.checkpoint();
    if (checkpoint == null || checkpoint.position() == null) {
      // Since this run's commit, the table has been recreated. Its rows say nothing about files.
      return;
    }
    Problems problems = tally.problemsOf(table, checkpoint, object);
    if (!object.table().files().isEmpty()) {
      Optional<Problem> obstacle = folder.obstacle(table, checkpoint);
      problems.set(ProblemKind.UNUSABLE_FOLDER, obstacle);
      if (obstacle.isPresent()) {
        throw new OpenProblem(obstacle.get());
      }
      checkpoint = claimFolder(table, checkpoint);
    }
    StoredFiles files = StoredFiles.of(table, checkpoint, object.settings().s3()).orElse(null);
    if (files == null) {
      return;
    }
    Set<String> named = Set.copyOf(request.ids());
    // A repair checks the SHA-256 of the files whose rows it reads again.
    Predicate<String> readsContents =
        id -> request.has(Flag.OVERWRITE_NEWER) && (request.has(Flag.FULL) || named.contains(id));
    for (FileField field : object.table().files()) {
      Batches.of(request.ids(), StoredFiles.IDS_PER_STATEMENT)
          .forEach(table.files(field.name())::enqueue);
      new FileChecker(
              files,
              field,
              readsContents,
              id -> request.has(Flag.DOWNLOAD_AGAIN) && named.contains(id))
          .run();
    }
    for (String field : files.marks().fields()) {
      if (!object.table().fileFieldNames().contains(field)) {
        files.emptyQueue(
            field, checkpoint.tableState().protection().containsKey(field), tally::warn);
      }
    }
    // A reconcile may still bring a file's row back.
    if ((OrphanFiles.isSearchDue(object, checkpoint) || problems.has(ProblemKind.ORPHAN_FILES))
        && !checkpoint.upkeep().owes(Upkeep.Task.RECONCILE)) {
      new OrphanFiles(object, files).search(problems);
      table.save(checkpoint.with(checkpoint.tableState().withFiles(files.marks().searched(now))));
    }
    count(table);
  }

  /** Claims the folder, and queues every row unless the queue is known to be complete. */
  private Checkpoint claimFolder(LockedTable table, Checkpoint checkpoint) {
    ObjectFolder store = folder.store();
    FileMarks before = checkpoint.tableState().files();
    Checkpoint marked = checkpoint;
    if (folder.needsFullCheck(table, checkpoint)) {
      Set<String> fields = object.table().fileFieldNames();
      fields.forEach(field -> table.files(field).enqueueAll());
      String directory = folder.location().toString();
      if (before != null) {
        warnOfLostFiles(before, store);
      }
      marked =
          checkpoint.with(
              checkpoint
                  .tableState()
                  .withFiles(
                      requireNonNullElse(before, FileMarks.in(directory, fields))
                          .withAllQueued(directory, fields)));
    }
    // The folder comes before the checkpoint that names it, or a kill would make it look lost.
    folder.claim(table);
    if (!marked.equals(checkpoint)) {
      table.save(marked);
    }
    return marked;
  }

  private void warnOfLostFiles(FileMarks before, ObjectFolder store) {
    if (!store.exists()) {
      tally.warn(store.name() + " did not exist, so all files are downloaded again.");
    }
    ObjectFolder former =
        ObjectFolder.storedAt(before.directory(), object.settings().s3(), object.name());
    if (former.exists() && !former.name().equals(store.name())) {
      tally.warn(
          "The files in "
              + former.name()
              + " are no longer used. Delete it, unless it is the same folder under another name.");
    }
  }

  private Optional<Failure> download(Instant now, BooleanSupplier changesAreWaiting) {
    try (LockedTable downloading = lockDownloads()) {
      if (downloading == null) {
        tally.warn("Another run is downloading its files, so this one leaves them in the queue.");
        return Optional.empty();
      }
      ObjectFolder store = folder.store();
      store.removePartialFiles();
      for (FileField field : object.table().files()) {
        Optional<Failure> stoppedBy =
            new FileDownloads(object, field, store, source, this::locked, tally, now)
                .run(tally.filesOwed(), changesAreWaiting);
        if (stoppedBy.isPresent()) {
          return stoppedBy;
        }
      }
      return Optional.empty();
    }
  }

  /**
   * The lock of a name that no table has, so that two runs do not pay for the same files. Null if
   * another run has it.
   */
  private @Nullable LockedTable lockDownloads() {
    try {
      return target.lock(
          TableSpec.ofIdsOnly(
              object.name(),
              target.names().derived(object.table().name(), "downloads"),
              target.names()),
          tally::warn);
    } catch (Failure e) {
      if (e.code() != Code.TABLE_LOCKED) {
        throw e;
      }
      return null;
    }
  }

  private void count(LockedTable table) {
    object.table().files().stream()
        .map(field -> table.files(field.name()).counts())
        .reduce(FileCounts::plus)
        .ifPresent(tally::setFileQueue);
  }
}
