package io.sfmirror.checkpoint;

import java.util.Set;

/**
 * Where a table's files are. This outlasts the key {@code blobs}, so that erasures and privacy
 * rules still reach them.
 *
 * @param directory an absolute path
 * @param fields every base64 field that may have files in the directory
 * @param fullyQueued the fields whose queue has missed no change. For the others, the next sync
 *     queues every row.
 */
public record FileMarks(String directory, Set<String> fields, Set<String> fullyQueued) {
  public FileMarks withFullyQueued(Set<String> others) {
    return new FileMarks(directory, fields, others);
  }
}
