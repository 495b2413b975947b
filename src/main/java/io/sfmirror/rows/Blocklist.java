package io.sfmirror.rows;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The erased records that a table's arriving rows are checked against, and what that check has
 * found. One thread checks rows, while another reads the findings.
 */
public final class Blocklist {
  private final Set<String> erased;
  private final Map<String, List<ErasureEntry>> entriesById;
  private final Set<String> leftOut = ConcurrentHashMap.newKeySet();
  private final Set<ErasureEntry> found = ConcurrentHashMap.newKeySet();

  /** {@code erased} are Ids of the table's own object, and the entries those of any object. */
  public Blocklist(Set<String> erased, Map<String, List<ErasureEntry>> entriesById) {
    this.erased = erased;
    this.entriesById = entriesById;
  }

  public boolean isErased(String id) {
    return erased.contains(id);
  }

  public boolean hasEntries() {
    return !entriesById.isEmpty();
  }

  public List<ErasureEntry> entriesOf(@Nullable String id) {
    return id == null ? List.of() : entriesById.getOrDefault(id, List.of());
  }

  public void noteLeftOut(String id) {
    leftOut.add(id);
  }

  public long rowsLeftOut() {
    return leftOut.size();
  }

  /** For a row that belongs to an erasure, and arrived after it. */
  public void noteFound(ErasureEntry entry) {
    found.add(entry);
  }

  /** Those noted since the last call. */
  public List<ErasureEntry> takeFound() {
    List<ErasureEntry> taken = List.copyOf(found);
    taken.forEach(found::remove);
    return taken;
  }
}
