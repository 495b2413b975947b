package io.sfmirror.privacy;

import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.failure.Failure;
import io.sfmirror.privacy.SchemaTables.Table;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Completes erasures after a sync. {@code erase} cannot see the rows that a running sync has yet to
 * commit, and a row that arrives late can have content of its own. So each erasure is searched for
 * again, until that finds nothing new.
 */
record ErasureFollowUp(Privacy privacy, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(ErasureFollowUp.class);

  void run() {
    attempt(() -> tablesIfUnfinished().ifPresent(this::finish));
  }

  private Optional<SchemaTables> tablesIfUnfinished() {
    try (Inspector inspector = target.inspect()) {
      return ErasureLog.hasUnfinished(inspector.catalog())
          ? Optional.of(new SchemaTables(privacy.config(), target.names(), inspector))
          : Optional.empty();
    }
  }

  private void finish(SchemaTables tables) {
    target.prepare();
    attempt(() -> search(tables));
    Map<String, String> unfinished = ErasureLog.update(target, ErasureLog::unfinishedTables);
    unfinished.forEach(
        (table, object) -> {
          Consumer<String> warnings = warning -> LOG.warn("{}: {}", object, warning);
          attempt(() -> Copies.removeErased(target, tables.named(table, object), warnings));
        });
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

    List<ErasureEntry> known =
        ErasureLog.update(target, stored -> stored.ofRequests(stored.requestsToFollowUp()));
    if (known.isEmpty()) {
      return;
    }
    Set<ErasureEntry> found = new LinkedHashSet<>();
    List<Table> busy = new ArrayList<>();
    try (Inspector inspector = target.inspect()) {
      RecordFinder records =
          new RecordFinder(
              target.names(),
              privacy.key(),
              inspector,
              table -> {
                if (!isFree(table)) {
                  busy.add(table);
                }
              });
      found.addAll(new ErasureSearch(tables, records, known).entries());
    }
    known.forEach(found::remove);
    ErasureLog.update(
        target,
        stored -> {
          stored.record(stored.notUndone(found), tables);
          stored.setFollowedUp(busy.isEmpty() ? known : List.of(), true);
          return true;
        });
  }

  /**
   * Whether no sync holds the table. One that locks it later reads the erasure first, so it cannot
   * store a row that this search misses.
   */
  private boolean isFree(Table table) {
    try {
      target.lock(table.spec(target.names()), warning -> {}).close();
      return true;
    } catch (Failure e) {
      if (e.code() != Failure.Code.TABLE_LOCKED) {
        throw e;
      }
      return false;
    }
  }
}
