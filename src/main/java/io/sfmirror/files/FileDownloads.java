package io.sfmirror.files;

import static java.util.Objects.requireNonNull;

import io.sfmirror.failure.Failure;
import io.sfmirror.files.FileColumns.Pointer;
import io.sfmirror.files.FileField.Body;
import io.sfmirror.files.FileQueue.Entry;
import io.sfmirror.files.ObjectFolder.StoredFile;
import io.sfmirror.files.WaitingFiles.Turn;
import io.sfmirror.files.WaitingFiles.Wanted;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.Source;
import io.sfmirror.text.Plural;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Downloads the pending files of one field, several at once.
 *
 * <p>That can take days, so it does not hold the table's lock, and other runs can commit rows
 * meanwhile. It takes the lock only for a moment, to read the queue and to record the files that
 * have arrived.
 */
final class FileDownloads {
  private static final Logger LOG = LoggerFactory.getLogger(FileDownloads.class);
  private static final int FILES_PER_PAGE = 500;
  // Files that have arrived but are not yet recorded are downloaded again after a kill.
  private static final Duration LONGEST_BETWEEN_RECORDS = Duration.ofSeconds(2);

  /** Either the file, or why there is none. */
  private record Arrival(Wanted wanted, @Nullable StoredFile file, @Nullable Failure failure) {}

  private final ReplicatedObject object;
  private final String field;
  private final FileField fileField;
  private final ObjectFolder store;
  private final Source source;
  private final ApiCalls calls;
  private final Attempt attempt;
  private final RunReport report;
  private final Instant now;

  // The downloading threads share these with the one that runs this. They go on while it writes to
  // the database.
  private final WaitingFiles waiting = new WaitingFiles();
  private final BlockingQueue<Arrival> arrived = new LinkedBlockingQueue<>();
  // Once it is set, no further download begins.
  private volatile @Nullable Failure stoppedBy;

  private @Nullable String lastId;
  private boolean queueHasMore = true;

  /** {@code now} is by Salesforce's clock. */
  FileDownloads(Attempt attempt, FileField field, ObjectFolder store, Instant now) {
    this.attempt = attempt;
    this.object = attempt.object();
    this.source = attempt.source();
    this.calls = source.extractor().calls();
    this.report = attempt.report();
    this.field = field.name();
    this.fileField = field;
    this.store = store;
    this.now = now;
  }

  /**
   * Returns what stopped all downloads, such as the API reserve, if anything did. Those under way
   * are finished first.
   */
  Optional<Failure> run(long pending, BooleanSupplier shouldYield) {
    BooleanSupplier mayGoOn = () -> stoppedBy == null && !shouldYield.getAsBoolean();
    try (Progress.Bar progress = source.track(object.name(), " (files)", pending);
        DownloadThreads threads = new DownloadThreads(calls.shared().limit().connections())) {
      Runnable downloading = () -> downloadWhile(mayGoOn, progress);
      // The first downloads start even if changes are waiting. Otherwise a short interval between
      // syncs would keep the queue from ever advancing.
      startMore(threads, downloading);
      while (!threads.isIdle()) {
        threads.awaitOne(LONGEST_BETWEEN_RECORDS);
        recordArrivals(progress);
        dropUnwanted();
        if (mayGoOn.getAsBoolean()) {
          startMore(threads, downloading);
        }
      }
    }
    return Optional.ofNullable(stoppedBy);
  }

  private void startMore(DownloadThreads threads, Runnable downloading) {
    while (queueHasMore && waiting.size() < FILES_PER_PAGE / 2) {
      FileSync.locked(attempt, table -> readPage(FileQueue.of(table, field)));
    }
    threads.startUpTo(waiting.size(), downloading);
  }

  private void readPage(FileQueue queue) {
    List<String> ids = queue.due(now).next(lastId, FILES_PER_PAGE);
    queueHasMore = ids.size() == FILES_PER_PAGE;
    if (ids.isEmpty()) {
      return;
    }
    lastId = ids.get(ids.size() - 1);
    for (Entry entry : queue.entries(ids)) {
      // If something else has taken the row out, the next check removes the entry.
      bodyOf(entry)
          .ifPresentOrElse(
              body -> waiting.add(new Wanted(entry.id(), body, entry.failures())),
              () -> queue.enqueue(List.of(entry.id())));
    }
  }

  /** Empty unless the entry still asks for a download. */
  private Optional<Body> bodyOf(Entry entry) {
    return Optional.ofNullable(entry.row())
        .filter(row -> entry.isQueued() && !row.isFlagged())
        .flatMap(row -> fileField.bodyOf(row.facts()));
  }

  /** Runs on several threads at once. */
  private void downloadWhile(BooleanSupplier mayGoOn, Progress.Bar progress) {
    Turn next = waiting.next();
    while (next != null) {
      note(next, download(next.wanted(), progress));
      next = mayGoOn.getAsBoolean() ? waiting.next() : null;
    }
  }

  private Arrival download(Wanted wanted, Progress.Bar progress) {
    try {
      try {
        return new Arrival(wanted, receive(wanted, progress), null);
      } catch (ObjectFolder.Mismatch e) {
        // It may have been damaged on the way. If it differs again, it has more likely been
        // replaced.
        return new Arrival(wanted, receive(wanted, progress), null);
      }
    } catch (Failure e) {
      return new Arrival(wanted, null, e);
    }
  }

  /** One API call, and another for each retry. */
  private StoredFile receive(Wanted wanted, Progress.Bar progress) {
    calls.shared().usage().beforeDownload();
    String id = Ids.require(object.name(), wanted.id());
    // Retries of a damaged file would take the calls that the sound ones need.
    boolean mayRetry = !wanted.hasFailedBefore() && !source.hasFewCalls();
    return new RestApi(mayRetry ? calls : calls.withoutRetries())
        .stream(
            object.name(),
            String.join("/", "sobjects", object.name(), id, field),
            reply ->
                store.receive(
                    wanted.id(), field, wanted.body(), reply.body(), () -> progress.advance(0)));
  }

  private void note(Turn turn, Arrival arrival) {
    Failure failure = arrival.failure;
    boolean isOutage = waiting.showsOutage(turn, failure != null && failure.isTransient());
    boolean concernsThisFile =
        failure == null
            || failure instanceof ObjectFolder.Mismatch
            || failure.scope() == Failure.Scope.REQUEST;
    if (isOutage || !concernsThisFile) {
      stoppedBy = failure;
    }
    if (concernsThisFile) {
      arrived.add(arrival);
    } else {
      store.discardPartial(arrival.wanted.id(), field);
    }
  }

  /** Records may have been erased or deleted since their page of the queue was read. */
  private void dropUnwanted() {
    List<String> ids = waiting.ids();
    if (ids.isEmpty()) {
      return;
    }
    Set<String> gone = new HashSet<>(ids);
    FileSync.locked(
        attempt,
        table ->
            FileQueue.of(table, field).queued().among(ids).first(ids.size()).forEach(gone::remove));
    if (waiting.remove(gone)) {
      LOG.debug("{}: {} left the queue", object.name(), Plural.of(gone.size(), "file"));
    }
  }

  private void recordArrivals(Progress.Bar progress) {
    List<Arrival> batch = new ArrayList<>();
    arrived.drainTo(batch);
    if (!batch.isEmpty()) {
      FileSync.locked(attempt, table -> record(FileQueue.of(table, field), batch));
      LOG.debug("{}: recorded {}", object.name(), Plural.of(batch.size(), "download"));
      batch.forEach(arrival -> store.discardPartial(arrival.wanted.id(), field));
      progress.advance(batch.size());
    }
  }

  private void record(FileQueue queue, List<Arrival> batch) {
    List<Entry> entries =
        queue.entries(batch.stream().map(arrival -> arrival.wanted.id()).toList());
    Map<String, StoredFile> files = new HashMap<>();
    List<String> replaced = new ArrayList<>();
    for (int i = 0; i < entries.size(); i++) {
      Entry entry = entries.get(i);
      Arrival arrival = batch.get(i);
      // Since the download began, the row may have been changed, deleted or erased.
      if (!bodyOf(entry).equals(Optional.of(arrival.wanted.body()))) {
        continue;
      }
      StoredFile file = arrival.file;
      if (file == null) {
        recordFailure(queue, entry, requireNonNull(arrival.failure));
        continue;
      }
      files.put(entry.id(), file);
      if (entry.stored() != null && !entry.stored().sha256().equals(file.sha256())) {
        replaced.add(entry.id());
      }
    }
    // Rows stop pointing to a file before it is overwritten. Otherwise a kill here would leave the
    // old SHA-256 in a row whose path leads to the new file.
    queue.columns().clearPaths(replaced);
    List<Pointer> inVersions = queue.columns().inVersions(files.keySet());
    files.replaceAll((id, file) -> isPathTaken(file, inVersions) ? file.besideEarlierFile() : file);
    queue.forgetStored(
        entries.stream()
            .filter(entry -> replaced.contains(entry.id()) && overwrites(files, entry))
            .map(Entry::id)
            .toList());
    store.publish(files, field);
    queue.recordStored(files);
    List<String> moved =
        entries.stream()
            .filter(
                entry ->
                    files.containsKey(entry.id())
                        && entry.stored() != null
                        && !overwrites(files, entry))
            .map(Entry::id)
            .toList();
    queue.removeUnusedFiles(store, moved, files.values().stream().map(StoredFile::path).toList());
    report.addDownloads(files.size());
  }

  /** Whether a version points to other contents under the file's usual path. */
  private static boolean isPathTaken(StoredFile file, List<Pointer> inVersions) {
    return inVersions.stream()
        .anyMatch(
            earlier ->
                earlier.path().equals(file.path()) && !file.sha256().equals(earlier.sha256()));
  }

  /** Whether the record's new file gets the path of its last one. */
  private static boolean overwrites(Map<String, StoredFile> files, Entry entry) {
    return requireNonNull(entry.stored())
        .path()
        .equals(requireNonNull(files.get(entry.id())).path());
  }

  /**
   * The next run tries again. After that, tries are spaced out as those of failed upkeep are, since
   * each costs a call.
   */
  private void recordFailure(FileQueue queue, Entry entry, Failure failure) {
    boolean isNotFound = failure instanceof SalesforceFailure answer && answer.is("NOT_FOUND");
    if (isNotFound && !object.settings().deletes().appliesDeletes()) {
      report.warn("Some rows get no file, as their records were deleted before it was downloaded.");
      queue.dequeue(List.of(entry.id()));
      return;
    }
    int failures = entry.failures() + 1;
    // The record has most likely just been deleted, and the next sync takes it out of the queue.
    boolean isExpected = isNotFound && failures == 1;
    queue.noteFailure(
        entry.id(),
        failures,
        now.plus(UpkeepPlanner.backOff(failures, /* isTransient= */ true)),
        isExpected ? null : report.redact(failure.getMessage()));
  }
}
