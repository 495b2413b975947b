package io.sfmirror.report;

/**
 * How a table's files stand.
 *
 * @param downloaded by this run
 * @param owed the length of the queue
 * @param failed those in the queue whose last download failed
 */
public record FileCounts(long downloaded, long owed, long failed) {
  public static final FileCounts NONE = new FileCounts(0, 0, 0);

  public FileCounts plus(FileCounts other) {
    return new FileCounts(downloaded + other.downloaded, owed + other.owed, failed + other.failed);
  }

  /** The later one says how the queue stands. */
  public FileCounts followedBy(FileCounts later) {
    return new FileCounts(downloaded + later.downloaded, later.owed, later.failed);
  }
}
