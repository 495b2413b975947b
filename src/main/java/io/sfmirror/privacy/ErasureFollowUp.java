package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.failure.Failure;
import io.sfmirror.privacy.SchemaTables.Table;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.StoredErasures;
import io.sfmirror.target.Target;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Completes erasures after a sync. {@code erase} cannot see the rows that a running sync has yet to
 * commit, and a row that arrives late can have content of its own. So each erasure is searched for
 * again, until that finds nothing new.
 */
record ErasureFollowUp(Privacy privacy) {
  private static final Logger LOG = LoggerFactory.getLogger(ErasureFollowUp.class);

  void run() {
    Target target = privacy.target();
    try {
      SchemaTables tables;
      try (Inspector inspector = target.inspect()) {
        if (!inspector.hasUnfinishedErasures()) {
          return;
        }
        tables = new SchemaTables(privacy.config(), target.names(), inspector);
      }
      target.prepare();
      attempt(() -> search(tables));
      target
          .withErasures(StoredErasures::unfinishedTables)
          .forEach(
              (table, object) ->
                  attempt(
                      () ->
                          clear(
                              privacy,
                              tables.named(table, object),
                              warning -> LOG.warn("{}: {}", object, warning))));
    } catch (Failure e) {
      LOG.debug("The erasures cannot be looked at, so they are left to the next sync", e);
    }
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (Failure e) {
      LOG.atLevel(e.code().postpones() ? Level.INFO : Level.WARN)
          .log("An erasure is not finished, and the next sync goes on with it. {}", e.getMessage());
    }
  }

  private void search(SchemaTables tables) {
    Target target = privacy.target();
    List<ErasureEntry> known =
        target.withErasures(stored -> stored.ofRequests(stored.requestsToFollowUp()));
    if (known.isEmpty()) {
      return;
    }
    Set<ErasureEntry> found = new LinkedHashSet<>();
    try (Inspector inspector = target.inspect()) {
      // Whoever takes a table's lock after this has read the erasure, and so stores nothing that
      // the search could miss.
      StoredRecords records =
          new StoredRecords(
              privacy,
              inspector,
              table -> target.lock(table.spec(target.names()), warning -> {}).close());
      found.addAll(new ErasureSearch(tables, records, known).entries());
    }
    known.forEach(found::remove);
    target.withErasures(
        stored -> {
          record(found, tables, stored);
          stored.setFollowedUp(known, true);
          return true;
        });
  }

  /**
   * The entries come first. Where there are no transactions, a block without one could not be
   * undone along with its request.
   */
  static void record(Collection<ErasureEntry> entries, SchemaTables tables, StoredErasures stored) {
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
  static Map<String, Long> clear(Privacy privacy, Table table, Consumer<String> warnings) {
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
