package io.sfmirror.database.trino;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.lease.Leases;
import io.sfmirror.database.lease.LeasesTable;
import io.sfmirror.database.lock.Lock;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.failure.Failure;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts tables and expires their snapshots. Each statement that writes leaves a snapshot and
 * some small files, which slow every later one, and in which deleted values live on.
 */
final class Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  // The lease under which sfmirror's own tables are compacted.
  private static final String OWN_TABLES = "sfmirror's own tables";
  // With frequent runs, these tables gather too many snapshots within one compactEvery.
  private static final int MOST_OWN_SNAPSHOTS = 1000;
  private static final Duration KEEP_OWN_SNAPSHOTS = Duration.ofHours(1);
  // A file that no snapshot has may belong to a statement that is still running.
  private static final Duration KEEP_ORPHANS = Duration.ofDays(1);

  private final TrinoConfig config;
  private final Map<String, Instant> lastCompacted = new ConcurrentHashMap<>();

  Compactor(TrinoConfig config) {
    this.config = config;
  }

  /**
   * sfmirror's own tables are small, so if they are due, they are compacted at once, before any
   * object's changes.
   */
  void readTimesAndCompactOwnTables(Leases leases, List<String> ownTables) {
    if (config.compactEvery() == null) {
      return;
    }
    try (SqlConnection connection = leases.pool().connection()) {
      lastCompacted.putAll(new LeasesTable(connection).compactionTimes());
      Instant last = lastCompacted.get(OWN_TABLES);
      if (last == null) {
        new LeasesTable(connection).addFreeRow(OWN_TABLES);
      } else if (isDue(OWN_TABLES) || ownSnapshotsSince(last, connection) > MOST_OWN_SNAPSHOTS) {
        Duration keep = Collections.min(List.of(config.keepSnapshots(), KEEP_OWN_SNAPSHOTS));
        compactUnderLease(
            leases, OWN_TABLES, any -> ownTables, keep, warning -> LOG.warn("{}", warning));
      }
    } catch (Failure e) {
      LOG.warn("Compaction is left to the next run. {}", e.getMessage());
    }
  }

  /** Counts only those of leases and runs, as every run writes at least one of the two. */
  private static long ownSnapshotsSince(Instant time, SqlConnection connection) {
    Sql sql = connection.sql();
    Map<String, Object> variables =
        Map.of(
            "snapshots",
                Stream.of(Leases.TABLE.name(), RunsTable.TABLE.name())
                    .map(name -> Map.of("table", sql.quotedTable(name + "$snapshots")))
                    .toList(),
            "since", sql.text(sql.timestamp(time)));
    return connection.query(TrinoTemplate.COUNT_SNAPSHOTS, variables, row -> row.getLong(1)).get(0);
  }

  boolean isDue(String table) {
    Duration every = config.compactEvery();
    Instant last = lastCompacted.get(table);
    return every != null && last != null && !last.plus(every).isAfter(Instant.now());
  }

  /** If another run has the lease, the compaction stays due. */
  void compactUnderLease(
      Leases leases,
      String lease,
      Function<SqlConnection, List<String>> tables,
      Duration keep,
      Consumer<String> warnings) {
    try (Lock leased = leases.tryLock(lease, Duration.ZERO).orElse(null)) {
      if (leased != null) {
        if (lease.equals(OWN_TABLES)) {
          // This lease is only for compaction, which leaves nothing to clean up. An object's
          // lease that needs a clean-up stays that way, so that its next sync does it.
          leased.setNeedsCleanUp(false);
        }
        SqlConnection connection = leased.connection();
        tables.apply(connection).forEach(table -> compactOne(connection, table, keep, warnings));
        // After a failure too, or every run would spend its time on the same one.
        new LeasesTable(connection).noteCompacted(lease);
        lastCompacted.put(lease, Instant.now());
      }
    } catch (Failure e) {
      warnings.accept("The compaction of " + lease + " is left to the next run. " + e.getMessage());
    }
  }

  private static void compactOne(
      SqlConnection connection, String table, Duration keep, Consumer<String> warnings) {
    Sql sql = connection.sql();
    try {
      connection.execute(
          TrinoTemplate.COMPACT,
          Map.of(
              "catalog", sql.quote(requireNonNull(sql.dialect().place(sql.schema()).catalog())),
              "table", sql.quotedTable(table),
              "keepSnapshots", sql.literal(keep.toSeconds() + "s"),
              "keepOrphans",
                  sql.literal(Collections.max(List.of(keep, KEEP_ORPHANS)).toSeconds() + "s")));
    } catch (DatabaseFailure e) {
      if (!connection.isUsable() || e.code().postpones()) {
        throw e;
      }
      warnings.accept(
          table
              + " could not be compacted, and is tried again after target.compactEvery. "
              + e.getMessage());
    }
  }
}
