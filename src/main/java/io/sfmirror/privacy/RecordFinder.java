package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.Follower;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.objects.Names;
import io.sfmirror.privacy.SchemaTables.Table;
import io.sfmirror.rows.Batches;
import io.sfmirror.secret.HashKey;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Looks records up by their values in any table of the schema, and in all that holds copies of its
 * rows. It takes no lock.
 */
final class RecordFinder {

  private record Opened(ObjectTable table, List<Follower> followers) {}

  private final Names names;
  private final @Nullable HashKey key;
  private final Inspector inspector;
  private final Consumer<Table> beforeFirstLook;
  private final Map<String, Opened> opened = new HashMap<>();
  private final Map<String, Set<String>> warnings = new TreeMap<>();

  RecordFinder(
      Names names, @Nullable HashKey key, Inspector inspector, Consumer<Table> beforeFirstLook) {
    this.names = names;
    this.key = key;
    this.inspector = inspector;
    this.beforeFirstLook = beforeFirstLook;
  }

  private Opened open(Table table) {
    return opened.computeIfAbsent(
        table.name(),
        name -> {
          beforeFirstLook.accept(table);
          ObjectTable view = inspector.table(table.spec(names));
          return new Opened(view, view.followers(table.checkpoint()));
        });
  }

  ObjectTable rowsOf(Table table) {
    return open(table).table;
  }

  /** By each follower's name, how many copies of these records it has. */
  Map<String, Long> count(Table table, List<String> ids) {
    return Copies.count(open(table).followers, ids);
  }

  /** Those of the records of which it has any copy. */
  Set<String> among(Table table, Collection<String> ids) {
    Set<String> found = new TreeSet<>();
    open(table)
        .followers
        .forEach(follower -> follower.ids().ifPresent(held -> found.addAll(held.findAll(ids))));
    return found;
  }

  /** By Id, the records in which the lookup holds one of the parents, and which parent that is. */
  Map<String, String> pointingTo(Table table, String lookup, Collection<String> parents) {
    Map<String, String> parentsByValue = new HashMap<>();

    if (table.isHashed(lookup) && key == null && !parents.isEmpty()) {
      warn(
          table,
          "Not searched by %s, which is hashed. The next sync has the key, and takes what belongs to the erasure."
              .formatted(lookup));
      return Map.of();
    }
    UnaryOperator<String> asStored =
        key != null && table.isHashed(lookup) ? key.newHasher() : UnaryOperator.identity();
    parents.forEach(parent -> parentsByValue.put(asStored.apply(parent), parent));
    Map<String, String> found =
        ask(
            table,
            parentsByValue.keySet(),
            (follower, batch) -> follower.withValues(lookup, batch));
    // Another tool's column may ignore letter case, in which Ids differ.
    found.values().retainAll(parentsByValue.keySet());
    found.replaceAll((id, value) -> requireNonNull(parentsByValue.get(value)));
    return found;
  }

  /** By Id. A hashed value tells nothing, and is left out. */
  Map<String, String> valuesOf(Table table, String field, Collection<String> ids) {
    return table.isHashed(field)
        ? Map.of()
        : ask(table, ids, (follower, batch) -> follower.valuesOf(field, batch));
  }

  /** The first follower is the table itself, whose answer counts. */
  private Map<String, String> ask(
      Table table,
      Collection<String> about,
      BiFunction<Follower, List<String>, Map<String, String>> question) {
    Map<String, String> answers = new TreeMap<>();
    for (List<String> batch : Batches.of(List.copyOf(about), Batches.IDS_PER_STATEMENT)) {
      open(table)
          .followers
          .forEach(follower -> question.apply(follower, batch).forEach(answers::putIfAbsent));
    }
    return answers;
  }

  List<String> erasedEarlier(Collection<String> ids) {
    return ErasureLog.ofRecordsIfAny(inspector.catalog(), List.copyOf(ids)).stream()
        .filter(ErasureEntry::isErased)
        .map(ErasureEntry::id)
        .toList();
  }

  void warn(Table table, String warning) {
    warnings.computeIfAbsent(table.name(), name -> new TreeSet<>()).add(warning);
  }

  Set<String> warningsOf(Table table) {
    return warnings.getOrDefault(table.name(), Set.of());
  }
}
