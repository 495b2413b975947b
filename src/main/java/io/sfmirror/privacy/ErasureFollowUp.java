package io.sfmirror.privacy;

import io.sfmirror.failure.Failure;
import io.sfmirror.privacy.SchemaTables.Table;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.StoredErasures;
import io.sfmirror.target.Target;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
    attempt(() -> tablesIfUnfinished().ifPresent(this::finish));
  }

  private Optional<SchemaTables> tablesIfUnfinished() {
    try (Inspector inspector = privacy.target().inspect()) {
      return inspector.hasUnfinishedErasures()
          ? Optional.of(new SchemaTables(privacy.config(), privacy.target().names(), inspector))
          : Optional.empty();
    }
  }

  private void finish(SchemaTables tables) {
    privacy.target().prepare();
    attempt(() -> search(tables));
    privacy
        .target()
        .withErasures(StoredErasures::unfinishedTables)
        .forEach(
            (table, object) ->
                attempt(
                    () ->
                        new Erasures(privacy, tables)
                            .removeRows(
                                tables.named(table, object),
                                warning -> LOG.warn("{}: {}", object, warning))));
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (Failure e) {
      LOG.atLevel(e.code().postpones() ? Level.INFO : Level.WARN)
          .log("Any unfinished erasure is left to the next sync. {}", e.getMessage());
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
    List<Table> busy = new ArrayList<>();
    try (Inspector inspector = target.inspect()) {
      RecordFinder records =
          new RecordFinder(
              privacy,
              inspector,
              table -> {
                if (!isFree(table)) {
                  busy.add(table);
                }
              });
      found.addAll(new ErasureSearch(tables, records, known).entries());
    }
    known.forEach(found::remove);
    target.withErasures(
        stored -> {
          new Erasures(privacy, tables).record(stored.notUndone(found), stored);
          stored.setFollowedUp(busy.isEmpty() ? known : List.of(), true);
          return true;
        });
  }

  /**
   * Whoever takes the table's lock after this has read the erasure, and so stores nothing that the
   * search could miss.
   */
  private boolean isFree(Table table) {
    try {
      privacy.target().lock(table.spec(privacy.target().names()), warning -> {}).close();
      return true;
    } catch (Failure e) {
      if (e.code() != Failure.Code.TABLE_LOCKED) {
        throw e;
      }
      return false;
    }
  }
}
