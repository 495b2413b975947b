package io.sfmirror.database.state;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.problem.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoints and the problems, by table name.
 *
 * @param readable those of the tables that exist
 * @param unreadable for those that cannot be read, why not
 * @param ofDroppedTables those of dropped tables that had versions or files, which may still be
 *     there, or protected fields
 */
public record Checkpoints(
    Map<String, Checkpoint> readable,
    Map<String, Failure> unreadable,
    Map<String, Checkpoint> ofDroppedTables,
    Map<String, List<Problem>> problems) {
  public static final Checkpoints NONE = new Checkpoints(Map.of(), Map.of(), Map.of(), Map.of());

  /** The table's problems, including the accepted ones. */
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
   * The readable checkpoints together with those of dropped tables, as privacy rules have to reach
   * the data of both.
   */
  public Map<String, Checkpoint> includingDropped() {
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
    // Pending upkeep goes on at full pace.
    boolean quiet = checkpoint != null && !checkpoint.upkeep().isPending();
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
