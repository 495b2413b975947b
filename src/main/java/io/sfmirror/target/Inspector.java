package io.sfmirror.target;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Status;
import io.sfmirror.rows.ErasureEntry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the target without locking or writing. Another run may change what it saw at any moment.
 */
public interface Inspector extends AutoCloseable {
  /**
   * The checkpoints and the problems, by table name.
   *
   * @param readable those of the tables that exist
   * @param unreadable for those that cannot be read, why not
   * @param ofDroppedTables those of dropped tables that had versions or files, which may still be
   *     there, or protected fields
   */
  record Checkpoints(
      Map<String, Checkpoint> readable,
      Map<String, Failure> unreadable,
      Map<String, Checkpoint> ofDroppedTables,
      Map<String, List<Problem>> problems) {
    public static final Checkpoints NONE = new Checkpoints(Map.of(), Map.of(), Map.of(), Map.of());

    /** The accepted ones too. */
    public List<Problem> problemsOf(String table) {
      return problems.getOrDefault(table, List.of());
    }

    /** Those that every check reports. */
    public List<Problem> openProblemsOf(ConfiguredObject object) {
      return object.settings().openAmong(problemsOf(object.table()));
    }

    /** That of the table, whether or not it has been dropped. */
    public @Nullable Checkpoint evenIfDropped(String table) {
      return readable.containsKey(table) ? readable.get(table) : ofDroppedTables.get(table);
    }

    /**
     * The readable checkpoints together with those of dropped tables, as privacy rules have to
     * reach the data of both.
     */
    public Map<String, Checkpoint> withStoredValues() {
      Map<String, Checkpoint> all = new TreeMap<>(ofDroppedTables);
      all.putAll(readable);
      return all;
    }

    /** Null unless a run of the table has succeeded. */
    public @Nullable Position position(String table) {
      Checkpoint checkpoint = readable.get(table);
      return checkpoint == null ? null : checkpoint.position();
    }

    /** The time that the scheduler leaves between the object's runs; null for every cycle. */
    public @Nullable Duration interval(ConfiguredObject object) {
      Checkpoint checkpoint = readable.get(object.table());
      // Owed upkeep goes on at full pace.
      boolean quiet = checkpoint != null && !checkpoint.upkeep().isOwed();
      Position last = position(object.table());
      return object
          .settings()
          .every()
          .intervalAfter(quiet && last != null ? last.quietTime() : Duration.ZERO);
    }

    public boolean hasSynced(String table) {
      return position(table) != null;
    }

    public Map<String, String> objectsByTable() {
      return readable.entrySet().stream()
          .collect(toMap(Map.Entry::getKey, entry -> entry.getValue().object()));
    }
  }

  /** An entry of the run history. */
  record PastRun(Instant startedAt, Status status, @Nullable String error) {}

  Checkpoints checkpoints();

  /** By table name, the describes that were saved for these tables and can still be read. */
  Map<String, StoredDescribe> describes(List<String> tables);

  /** Reads the catalog for all of these at once, so that {@link #table} need not for each. */
  void readCatalog(List<TableSpec> tables);

  ReadOnlyTable table(TableSpec table);

  /**
   * The names of those of the tables that lack sfmirror's last write to them or to their versions,
   * as after a restore.
   */
  Set<String> restoredAmong(Map<TableSpec, LastWrites> tables);

  /** The run of this table that ended last. */
  @Nullable PastRun lastRun(String table);

  /** By table name, how many rejects are waiting. A table without any is left out. */
  Map<String, Long> rejectCounts();

  /** By table name, how long its queue of files is. A table with an empty one is left out. */
  Map<String, FileCounts> fileCounts();

  /** By table name, what {@code run} last reported of its change events. */
  Map<String, EventStatus> eventStatuses();

  /** What sfmirror_fields says of these tables, each one's fields in their order. */
  List<PublishedField> publishedFields(List<String> tables);

  /**
   * By table name, the object of every table that sfmirror_fields knows, even if it was dropped or
   * has lost its checkpoint.
   */
  Map<String, String> publishedTables();

  List<ErasureEntry> erasureEntriesOf(List<String> ids);

  /** Whether a table may still have an erased record, or an erasure has yet to be followed up. */
  boolean hasUnfinishedErasures();

  String schema();

  /** A query for other programs, which yields the time when the table was last synced. */
  String lastSyncQuery(String table);

  /** By table name, the objects that have had a run since then. */
  Map<String, String> objectsRunSince(Instant since);

  /** The statements that would create the schema; none if it exists. */
  List<String> schemaStatements();

  /**
   * The statements that would stage and commit a change set, in order. The function builds it on a
   * stage that only pretends to have rows.
   */
  List<String> commitStatements(
      ReadOnlyTable table, Stage.Use use, Function<Stage, ChangeSet> changes);

  @Override
  void close();
}
