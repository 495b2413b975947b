package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.privacy.SchemaTables.Table;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.StoredErasures;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The two steps that {@link Erase} and {@link ErasureFollowUp} share: recording an erasure, and
 * removing its rows from a table.
 */
record Erasures(Privacy privacy, SchemaTables tables) {
  /**
   * The entries come first. Where there are no transactions, a block without one could not be
   * undone along with its request.
   */
  void record(Collection<ErasureEntry> entries, StoredErasures stored) {
    stored.add(entries);
    idsByObject(entries)
        .forEach((object, ids) -> stored.block(object, tables.namesFor(object), ids));
  }

  static Map<String, List<String>> idsByObject(Collection<ErasureEntry> entries) {
    Map<String, List<String>> ids =
        entries.stream()
            .filter(ErasureEntry::isErased)
            .collect(
                groupingBy(
                    ErasureEntry::object, TreeMap::new, mapping(ErasureEntry::id, toList())));
    ids.replaceAll((object, some) -> some.stream().distinct().toList());
    return ids;
  }

  /**
   * Removes the erased records that the table still has. Returns, by each follower's name, how many
   * copies that were.
   */
  Map<String, Long> removeRows(Table table, Consumer<String> warnings) {
    try (LockedTable locked =
        privacy.target().lock(table.spec(privacy.target().names()), warnings)) {
      Checkpoint checkpoint = locked.checkpoint();
      Copies copies = privacy.copiesOf(table.object(), locked, checkpoint, warnings);
      List<String> ids = copies.toErase();
      Map<String, Long> counts = Copies.count(copies.followers(), ids);
      if (!ids.isEmpty()) {
        copies.erase(ids, checkpoint);
        copies.finishErasing(ids);
      } else if (checkpoint != null && checkpoint.upkeep().failure() != null) {
        locked.rewrite(List.of(), () -> {}, () -> Copies.withoutError(checkpoint));
      }
      return counts;
    }
  }
}
