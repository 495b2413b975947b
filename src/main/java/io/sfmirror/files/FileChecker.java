package io.sfmirror.files;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.sfmirror.files.FileField.Body;
import io.sfmirror.files.FileQueue.Entry;
import io.sfmirror.files.ObjectFolder.StoredFile;
import io.sfmirror.rows.Ids;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works through the unchecked rows in one field's queue, and leaves in it those whose files are
 * pending. It makes no API call.
 *
 * @param readsContents for which Ids a file's SHA-256 is checked, and not only its size
 * @param downloadsAgain for which it is fetched even if it seems unchanged
 */
record FileChecker(
    FileRemover files,
    FileField field,
    Predicate<String> readsContents,
    Predicate<String> downloadsAgain) {
  /** What a row needs for its file. */
  enum Need {
    /** The stored file is the right one. */
    KEEP,
    /** The row is gone, or has no body. */
    REMOVE,
    /** The stored file is outdated, and stays until the new one has arrived. */
    REPLACE,
    DOWNLOAD,
    /** The row is flagged as deleted, and Salesforce hands over no file from the recycle bin. */
    NOTHING_TO_GET
  }

  void run() {
    FileQueue queue = FileQueue.of(files.table(), field.name());
    queue.forEachBatch(queue.unchecked(), entries -> check(queue, entries));
  }

  private void check(FileQueue queue, List<Entry> entries) {
    Map<Need, List<Entry>> byNeed = entries.stream().collect(Collectors.groupingBy(this::needOf));
    Function<Need, List<String>> ids =
        need -> byNeed.getOrDefault(need, List.of()).stream().map(Entry::id).toList();

    clearLostPaths(queue, entries, byNeed);
    files.remove(field.name(), ids.apply(Need.REMOVE));

    queue.columns().clearPaths(ids.apply(Need.NOTHING_TO_GET));
    queue.dequeue(ids.apply(Need.NOTHING_TO_GET));

    queue.columns().clearPaths(ids.apply(Need.DOWNLOAD));
    queue.markPending(ids.apply(Need.DOWNLOAD));
    queue.markPending(ids.apply(Need.REPLACE));

    // A row that has been loaded anew gets its file back without a download.
    queue.recordStored(
        byNeed.getOrDefault(Need.KEEP, List.of()).stream()
            .filter(entry -> !requireNonNull(entry.row()).pointsTo(requireNonNull(entry.stored())))
            .collect(toMap(Entry::id, entry -> requireNonNull(entry.stored()))));
    queue.dequeue(ids.apply(Need.KEEP));
  }

  /** No version may point to a file that is missing, or was found to be damaged. */
  private void clearLostPaths(FileQueue queue, List<Entry> entries, Map<Need, List<Entry>> byNeed) {
    Set<String> sound = latestPaths(byNeed, Need.KEEP, Need.REPLACE);
    Set<String> lost = latestPaths(byNeed, Need.DOWNLOAD, Need.NOTHING_TO_GET);
    queue
        .columns()
        .clearPathsInVersions(
            queue.columns().inVersions(entries.stream().map(Entry::id).toList()).stream()
                .filter(pointer -> !sound.contains(pointer.path()))
                .filter(
                    pointer ->
                        files.store().has(pointer.path())
                            ? lost.contains(pointer.path())
                            : !bringAlong(pointer.path()))
                .toList());
  }

  /**
   * After a change of {@code blobs}, the former folder has the only copy of a past version's file.
   */
  private boolean bringAlong(String path) {
    return files.formerFolders().stream().anyMatch(former -> files.store().copyFrom(former, path));
  }

  private static Set<String> latestPaths(Map<Need, List<Entry>> byNeed, Need... needs) {
    return Stream.of(needs)
        .flatMap(need -> byNeed.getOrDefault(need, List.of()).stream())
        .flatMap(entry -> Stream.ofNullable(entry.stored()))
        .map(StoredFile::path)
        .collect(Collectors.toSet());
  }

  private Need needOf(Entry entry) {
    FileColumns.Row row = entry.row();
    if (row == null || !Ids.usable(entry.id())) {
      return Need.REMOVE;
    }
    StoredFile stored = entry.stored();
    boolean isOnDisk = stored != null && files.store().has(stored, readsContents.test(entry.id()));
    if (row.isFlagged()) {
      return isOnDisk ? Need.KEEP : Need.NOTHING_TO_GET;
    }
    Optional<Body> body = field.bodyOf(row.facts());
    if (body.isEmpty()) {
      return Need.REMOVE;
    }
    if (!isOnDisk) {
      return Need.DOWNLOAD;
    }
    boolean isUnchanged = body.get().revision().equals(requireNonNull(stored).revision());
    return isUnchanged && !downloadsAgain.test(entry.id()) ? Need.KEEP : Need.REPLACE;
  }
}
