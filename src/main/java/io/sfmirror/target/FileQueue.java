package io.sfmirror.target;

import io.sfmirror.files.StoredFile;
import io.sfmirror.report.FileCounts;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the target knows of the files of one base64 field: which are stored, and which rows wait in
 * the queue.
 *
 * <p>{@link LockedTable#commit} puts every row that it changes or deletes into the queue, as
 * unchecked. Checking it shows whether its file is owed, is to be removed, or is right as it is.
 * Each method here is durable at once.
 */
public interface FileQueue {
  /**
   * All that is known of one record's file.
   *
   * @param row null if the table has none
   * @param failures how many downloads in a row have failed
   */
  record Entry(
      String id, @Nullable Row row, @Nullable StoredFile stored, boolean isQueued, int failures) {}

  /**
   * A row of the table, as far as it concerns its file.
   *
   * @param facts by field name, the values of {@link FileField#facts} that are not null
   */
  record Row(
      boolean isFlagged,
      Map<String, String> facts,
      @Nullable String path,
      @Nullable String sha256) {
    public boolean pointsTo(String filePath, StoredFile file) {
      return filePath.equals(path) && file.sha256().equals(sha256);
    }
  }

  /** Queues every row and every erased record, as unchecked. */
  void enqueueAll();

  void enqueue(List<String> ids);

  IdSet queued();

  IdSet unchecked();

  /**
   * The files that are owed, apart from those that have failed and are to be tried after this time.
   */
  IdSet due(Instant now);

  List<Entry> entries(List<String> ids);

  /** Also forgets their failures. */
  void markOwed(List<String> ids);

  /** With a null error, the failure is expected to pass and is not reported. */
  void noteFailure(String id, int failures, Instant retryAt, @Nullable String error);

  /** For queued files that have to go, and cannot be reached. They count as failed. */
  void noteUnreachable(List<String> ids, String error);

  /**
   * Those of the records to whose file no row and no version points, and that are not in the queue.
   */
  List<String> unreferenced(List<String> ids);

  /** Those of the records that are erased. */
  List<String> erasedAmong(List<String> ids);

  void dequeue(List<String> ids);

  /** By Id: notes the files as stored, points their rows to them, and dequeues them. */
  void recordStored(Map<String, StoredFile> files, UnaryOperator<String> pathOfId);

  /**
   * Comes before the files are removed or replaced. No row and no version points to them
   * afterwards.
   */
  void clearPaths(List<String> ids);

  /** No longer counts their files as stored. */
  void forgetStored(List<String> ids);

  /** Removes every SHA-256 from the rows' versions. */
  void clearSha256InVersions();

  FileCounts counts();

  /** Queues every stored file, as unchecked. */
  void enqueueStored();
}
