package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The erased records that a table's arriving rows are checked against, and what that check has
 * found. One thread checks rows, while another reads the findings.
 */
final class Blocklist {
  private final Set<String> erased;
  private final Entries entries;
  private final Set<String> leftOut = ConcurrentHashMap.newKeySet();
  private final Set<LateRow> found = ConcurrentHashMap.newKeySet();

  /**
   * A row that belongs to an erasure, and has arrived after it.
   *
   * @param onlyPoints whether it merely points to an erased record, and is not that record's own
   *     content
   */
  record LateRow(ErasureEntry entry, boolean onlyPoints) {}

  /** Erasure entries of any object, ready to be looked up. */
  record Entries(Map<String, List<ErasureEntry>> byId, Map<String, List<String>> namedByRequest) {
    public static Entries of(List<ErasureEntry> all) {
      return new Entries(
          all.stream().collect(groupingBy(ErasureEntry::id)),
          all.stream()
              .filter(ErasureEntry::isNamed)
              .collect(groupingBy(ErasureEntry::request, mapping(ErasureEntry::id, toList()))));
    }
  }

  /** {@code erased} are Ids of the table's own object. */
  Blocklist(Set<String> erased, Entries entries) {
    this.erased = erased;
    this.entries = entries;
  }

  boolean isErased(String id) {
    return erased.contains(id);
  }

  /** Whether it keeps no row out. */
  boolean isEmpty() {
    return erased.isEmpty() && !hasEntries();
  }

  boolean hasEntries() {
    return !entries.byId.isEmpty();
  }

  List<ErasureEntry> entriesOf(@Nullable String id) {
    return id == null ? List.of() : entries.byId.getOrDefault(id, List.of());
  }

  /** The Ids of the named records in the entry's erasure. */
  List<String> namedWith(ErasureEntry entry) {
    return entries.namedByRequest.getOrDefault(entry.request(), List.of());
  }

  void noteLeftOut(String id) {
    leftOut.add(id);
  }

  Set<String> leftOut() {
    return leftOut;
  }

  void noteFound(LateRow row) {
    found.add(row);
  }

  List<LateRow> found() {
    return List.copyOf(found);
  }
}
