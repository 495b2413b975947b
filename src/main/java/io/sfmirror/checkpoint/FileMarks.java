package io.sfmirror.checkpoint;

import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's files are. This outlasts the key {@code blobs}, so that erasures and privacy
 * rules still reach them.
 *
 * @param directory an absolute path
 * @param fields every base64 field that may have files in the directory
 * @param fullyQueued the fields whose queue has missed no change. For the others, the next sync
 *     queues every row.
 * @param searchedAt when the folder was last searched for files that nothing points to, by
 *     Salesforce's clock; null if that is due
 * @param formerDirectories those that {@code blobs} named before, which may still have files
 */
public record FileMarks(
    String directory,
    Set<String> fields,
    Set<String> fullyQueued,
    @Nullable Instant searchedAt,
    Set<String> formerDirectories) {
  /** For files that have only ever been in one directory. */
  public static FileMarks in(String directory, Set<String> fields) {
    return new FileMarks(directory, fields, Set.of(), null, Set.of());
  }

  /** Once every row's file of these fields is queued, to be stored in this directory. */
  public FileMarks withAllQueued(String next, Set<String> queued) {
    Set<String> all = new TreeSet<>(fields);
    all.addAll(queued);
    Set<String> former = new TreeSet<>(formerDirectories);
    former.add(directory);
    former.remove(next);
    return new FileMarks(next, all, queued, null, former);
  }

  public FileMarks withFullyQueued(Set<String> others) {
    return new FileMarks(directory, fields, others, null, formerDirectories);
  }

  public FileMarks searched(Instant time) {
    return new FileMarks(directory, fields, fullyQueued, time, formerDirectories);
  }
}
