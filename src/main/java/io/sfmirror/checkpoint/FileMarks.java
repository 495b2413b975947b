package io.sfmirror.checkpoint;

import java.util.Set;

/**
 * Where a table's files are. This outlasts the key {@code blobs}, so that erasures and privacy
 * rules still reach them.
 *
 * @param directory an absolute path
 * @param fields all whose files may be there
 * @param fullyQueued those of them for which every changed row has gone into the queue of files.
 *     For any other, all rows have to be checked first.
 */
public record FileMarks(String directory, Set<String> fields, Set<String> fullyQueued) {
  public FileMarks withFullyQueued(Set<String> others) {
    return new FileMarks(directory, fields, others);
  }
}
