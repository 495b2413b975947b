package io.sfmirror.checkpoint;

import java.time.Instant;
import java.util.Set;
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
 */
public record FileMarks(
    String directory, Set<String> fields, Set<String> fullyQueued, @Nullable Instant searchedAt) {
  public FileMarks withFullyQueued(Set<String> others) {
    return new FileMarks(directory, fields, others, null);
  }

  public FileMarks searched(Instant time) {
    return new FileMarks(directory, fields, fullyQueued, time);
  }
}
