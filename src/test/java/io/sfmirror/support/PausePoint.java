package io.sfmirror.support;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A moment in a sync of Account, at which a test can hold the run still. With --verbose each
 * statement is logged just before it is sent, so a run that waits at a log line has sent all that
 * comes before that line and nothing after it.
 *
 * <p>A point is a few patterns. Each must be logged after the one before, and the run waits at the
 * last. Other lines may come in between.
 */
public enum PausePoint {
  // A run that goes through a work table, in order.
  LOCK_TAKEN(Line.LOCKED),
  BEFORE_ADDING_A_COLUMN(Line.ADD_COLUMN),
  BEFORE_CREATING_THE_WORK_TABLE(Line.CREATE_WORK_TABLE),
  ROWS_IN_THE_WORK_TABLE(Line.COUNT_WORK_TABLE),
  BEFORE_THE_DELETE(Line.DELETE),
  BETWEEN_DELETE_AND_MERGE(Line.DELETE, Line.MERGE),
  BETWEEN_MERGE_AND_CHECKPOINT(Line.MERGE, Line.CHECKPOINT),
  BEFORE_THE_COMMIT(Line.MERGE, Line.CHECKPOINT, Line.COMMIT),
  AFTER_THE_COMMIT(Line.COMMITTED),
  ONE_WORK_TABLE_DROPPED(Line.MERGE, Line.DROP, Line.DROP),

  // The upkeep that follows.
  AFTER_THE_FIRST_RANGE(Line.RANGE_COMMITTED),
  BEFORE_COMMITTING_THE_SECOND_RANGE(Line.RANGE_COMMITTED, Line.CHECKPOINT, Line.COMMIT),
  // A first load that goes straight into the table. It too ends at AFTER_THE_COMMIT.
  BEFORE_COMMITTING_THE_FIRST_PAGE(Line.WRITE_PAGE, Line.COMMIT),
  BEFORE_WRITING_THE_SECOND_PAGE(Line.WRITE_PAGE, Line.COMMIT, Line.WRITE_PAGE),
  BEFORE_COMMITTING_THE_SECOND_PAGE(Line.WRITE_PAGE, Line.COMMIT, Line.WRITE_PAGE, Line.COMMIT),
  BEFORE_SAVING_THE_THIRD_CURSOR(
      Line.WRITE_PAGE, Line.CHECKPOINT, Line.CHECKPOINT, Line.CHECKPOINT),

  // A new privacy rule hashes a column, of any table.
  BEFORE_COMMITTING_THE_HASHES(Line.PUT_HASHES, Line.COMMIT),
  AFTER_COMMITTING_THE_HASHES(Line.PUT_HASHES, Line.COMMIT, Line.ANY_STATEMENT),

  // On Trino, where each statement commits by itself, in order.
  FILE_STAGED("Staged file 1 of"),
  BEFORE_THE_SINGLE_MERGE(Line.SINGLE_MERGE),
  AFTER_THE_SINGLE_MERGE(Line.SINGLE_MERGE, Line.ANY_STATEMENT),
  BEFORE_THE_SECOND_INSERT_OF_A_LOAD(Line.SINGLE_MERGE, Line.SINGLE_MERGE),
  AFTER_THE_SECOND_INSERT_OF_A_LOAD(Line.SINGLE_MERGE, Line.SINGLE_MERGE, Line.ANY_STATEMENT),
  BETWEEN_OLD_AND_NEW_VERSIONS("SQL: INSERT INTO \\S*_versions\" \\(\"_version_id"),
  BEFORE_THE_CHECKPOINT(Line.SINGLE_MERGE, "SQL: MERGE INTO \\S*sfmirror_checkpoints"),
  BEFORE_RENAMING_THE_RETYPED_COLUMN("SQL: .*RENAME COLUMN"),
  AFTER_HASHING_THE_VERSIONS(
      "SQL: MERGE INTO \\S*_versions\" t USING \\S*__hashes_", Line.ANY_STATEMENT);

  /** What the log shows, in any dialect and in either case. */
  private static final class Line {
    // The closing quote keeps out longer names, such as sfw_account__gone.
    static final String TABLE = "\\S*sf_account[\"`]";
    static final String WORK_TABLE = "\\S*sfw_account[\"`]";

    static final String LOCKED = "Account: took the lock";
    static final String ADD_COLUMN = "SQL: ALTER TABLE .* ADD ";
    static final String CREATE_WORK_TABLE = "SQL: CREATE .*TABLE " + WORK_TABLE;
    static final String COUNT_WORK_TABLE = "SQL: .*COUNT\\(DISTINCT .*FROM " + WORK_TABLE;
    static final String DELETE = "SQL: DELETE (FROM )?" + TABLE;
    static final String MERGE =
        "SQL: ((MERGE|INSERT) INTO|UPDATE t SET .* FROM) " + TABLE + ".* " + WORK_TABLE;
    static final String SINGLE_MERGE = "SQL: (MERGE|INSERT) INTO " + TABLE;
    static final String WRITE_PAGE =
        "SQL: (COPY|INSERT INTO|INSERT BULK|.* loads|LOAD DATA .*TABLE) " + TABLE;
    static final String CHECKPOINT = "Saving the checkpoint of sf_account";
    static final String COMMIT = "SQL: COMMIT$";
    static final String COMMITTED = "Account: committed";
    static final String RANGE_COMMITTED = "Account: upkeep has come as far as";
    static final String PUT_HASHES = "SQL: UPDATE .*__hashes_";
    static final String ANY_STATEMENT = "SQL: ";
    static final String DROP = "SQL: DROP TABLE";
  }

  private final List<String> patterns;

  PausePoint(String... patterns) {
    this.patterns = List.of(patterns);
  }

  /** Is to be given one run's log, line by line, and is true for the line at this point. */
  Predicate<String> watcher() {
    Deque<Pattern> awaited = new ArrayDeque<>();
    patterns.forEach(pattern -> awaited.add(Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)));
    return line -> {
      synchronized (awaited) {
        if (awaited.isEmpty() || !awaited.element().matcher(line).find()) {
          return false;
        }
        awaited.remove();
        return awaited.isEmpty();
      }
    };
  }
}
