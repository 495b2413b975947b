package io.sfmirror.files;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Target;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.plan.SyncRequest.Flag;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.FileCounts;
import io.sfmirror.rows.Batches;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.OpenProblem;
import io.sfmirror.sync.Problems;
import io.sfmirror.sync.RunReport;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Brings one object's files in line with its rows, after those are committed. Whatever stops it,
 * the queue in the target says what is left.
 */
final class FileSync {

  private final Attempt attempt;
  private final ReplicatedObject object;
  private final ConfiguredFolder folder;
  private final Target target;
  private final RunReport report;

  FileSync(Attempt attempt) {
    this.attempt = attempt;
    this.object = attempt.object();
    this.folder = new ConfiguredFolder(object);
    this.target = attempt.target();
    this.report = attempt.report();
  }

  /** Stops early, once the downloads under way have ended, if {@code shouldYield}. */
  void run(SyncRequest request, BooleanSupplier shouldYield) {
    Instant now = attempt.source().runStart();
    locked(attempt, table -> check(table, request, now));
    if (report.filesPending() > 0) {
      Optional<Failure> stoppedBy = download(now, shouldYield);
      locked(attempt, this::count);
      if (stoppedBy.isPresent()) {
        throw stoppedBy.get();
      }
    }
  }

  static void locked(Attempt attempt, Consumer<LockedTable> work) {
    try (LockedTable table =
        attempt.target().lock(attempt.object().table(), attempt.report()::warn)) {
      work.accept(table);
    }
  }

  private void check(LockedTable table, SyncRequest request, Instant now) {
    Checkpoint checkpoint = table.checkpoint();
    if (checkpoint == null || checkpoint.position() == null) {
      // Since this run's commit, the table has been recreated. Its rows say nothing about files.
      return;
    }
    Problems problems = report.problemsOf(table, checkpoint, object);
    if (FileField.anyIn(object.table())) {
      Optional<Problem> obstacle = folder.obstacle(table, checkpoint);
      problems.set(ProblemKind.UNUSABLE_FOLDER, obstacle);
      if (obstacle.isPresent()) {
        throw new OpenProblem(obstacle.get());
      }
      checkpoint = claimFolder(table, checkpoint);
    }
    FileRemover files = FileRemover.of(table, checkpoint, object.settings().s3()).orElse(null);
    if (files == null) {
      return;
    }
    Set<String> named = Set.copyOf(request.ids());
    // A repair checks the SHA-256 of the files whose rows it reads again.
    Predicate<String> readsContents =
        id -> request.has(Flag.OVERWRITE_NEWER) && (request.has(Flag.FULL) || named.contains(id));
    for (FileField field : FileField.allOf(object.table())) {
      Batches.of(request.ids(), Batches.IDS_PER_STATEMENT)
          .forEach(FileQueue.of(table, field.name())::enqueue);
      new FileChecker(
              files,
              field,
              readsContents,
              id -> request.has(Flag.DOWNLOAD_AGAIN) && named.contains(id))
          .run();
    }
    for (String field : files.state().fields()) {
      if (!FileField.namesIn(object.table()).contains(field)) {
        files.emptyQueue(field, checkpoint.tableState().protection().containsKey(field));
      }
    }
    // A reconcile may still bring a file's row back.
    if ((OrphanFiles.isSearchDue(object, checkpoint) || problems.has(ProblemKind.ORPHAN_FILES))
        && !checkpoint.upkeep().has(Upkeep.Kind.RECONCILE)) {
      new OrphanFiles(object, files).search(problems);
      table.save(checkpoint.with(files.state().searched(now)));
    }
    count(table);
    report.setRepairUnfinished(false);
  }

  /** Claims the folder, and queues every row unless the queue is known to be complete. */
  private Checkpoint claimFolder(LockedTable table, Checkpoint checkpoint) {
    ObjectFolder store = folder.store();
    FilesState before = FilesState.of(checkpoint);
    Checkpoint marked = checkpoint;
    if (folder.needsFullCheck(table, checkpoint)) {
      Set<String> fields = FileField.namesIn(object.table());
      fields.forEach(field -> FileQueue.of(table, field).enqueueAll());
      String directory = folder.location().toString();
      if (before != null) {
        warnOfLostFiles(before, store);
      }
      marked =
          checkpoint.with(
              requireNonNullElse(before, FilesState.in(directory, fields))
                  .withAllQueued(directory, fields));
    }
    // The folder comes before the checkpoint that names it, or a kill would make it look lost.
    folder.claim(table);
    if (!marked.equals(checkpoint)) {
      table.save(marked);
    }
    return marked;
  }

  private void warnOfLostFiles(FilesState before, ObjectFolder store) {
    if (!store.exists()) {
      report.warn(store.name() + " did not exist, so all files are downloaded again.");
    }
    ObjectFolder former =
        ObjectFolder.storedAt(before.directory(), object.settings().s3(), object.name());
    if (former.exists() && !former.name().equals(store.name())) {
      report.warn(
          "The files in "
              + former.name()
              + " are no longer used. Delete it, unless it is the same folder under another name.");
    }
  }

  private Optional<Failure> download(Instant now, BooleanSupplier shouldYield) {
    // A named lock, so that two runs do not spend API calls on the same files.
    try (Lock downloading =
        target.tryLock(target.names().derived(object.table().name(), "downloads")).orElse(null)) {
      if (downloading == null) {
        report.warn("Another run is downloading its files, so this one leaves them in the queue.");
        return Optional.empty();
      }
      ObjectFolder store = folder.store();
      store.removePartialFiles();
      for (FileField field : FileField.allOf(object.table())) {
        Optional<Failure> stoppedBy =
            new FileDownloads(attempt, field, store, now).run(report.filesPending(), shouldYield);
        if (stoppedBy.isPresent()) {
          return stoppedBy;
        }
      }
      return Optional.empty();
    }
  }

  private void count(LockedTable table) {
    FileField.allOf(object.table()).stream()
        .map(field -> FileQueue.of(table, field.name()).counts())
        .reduce(FileCounts::plus)
        .ifPresent(report::setFileQueue);
  }
}
