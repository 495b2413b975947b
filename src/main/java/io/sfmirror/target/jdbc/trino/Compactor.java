package io.sfmirror.target.jdbc.trino;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.TrinoConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.RunsTable;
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
  void readTimesAndCompactOwnTables(ConnectionPool pool, List<String> ownTables) {
    if (config.compactEvery() == null) {
      return;
    }
    try (SqlConnection connection = pool.connection()) {
      lastCompacted.putAll(new LeasesTable(connection).compactionTimes());
      Instant last = lastCompacted.get(OWN_TABLES);
      if (last == null) {
        new LeasesTable(connection).addFreeRow(OWN_TABLES);
      } else if (isDue(OWN_TABLES) || ownSnapshotsSince(last, connection) > MOST_OWN_SNAPSHOTS) {
        Duration keep = Collections.min(List.of(config.keepSnapshots(), KEEP_OWN_SNAPSHOTS));
        compactUnderLease(
            pool, OWN_TABLES, any -> ownTables, keep, warning -> LOG.warn("{}", warning));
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
                Stream.of(LeasesTable.NAME, RunsTable.NAME)
                    .map(name -> Map.of("table", sql.quotedTable(name + "$snapshots")))
                    .toList(),
            "since", sql.text(Sql.timestamp(time)));
    return connection.query(Template.COUNT_SNAPSHOTS, variables, row -> row.getLong(1)).get(0);
  }

  boolean isDue(String table) {
    Duration every = config.compactEvery();
    Instant last = lastCompacted.get(table);
    return every != null && last != null && !last.plus(every).isAfter(Instant.now());
  }

  void compactWithVersions(ConnectionPool pool, TableSpec table, Consumer<String> warnings) {
    Function<SqlConnection, List<String>> tables =
        connection ->
            new ObjectTable(connection, table, new Catalog(connection)).hasVersions()
                ? List.of(table.name(), connection.sql().names().versionsOf(table.name()))
                : List.of(table.name());
    compactUnderLease(pool, table.name(), tables, config.keepSnapshots(), warnings);
  }

  /** If another run has the lease, the compaction stays due. */
  private void compactUnderLease(
      ConnectionPool pool,
      String lease,
      Function<SqlConnection, List<String>> tables,
      Duration keep,
      Consumer<String> warnings) {
    try (LeasedConnection leased =
        LeasedConnection.open(pool, lease, config.lease(), Duration.ZERO).orElse(null)) {
      if (leased != null) {
        if (lease.equals(OWN_TABLES)) {
          // This lease is only for compaction, which leaves nothing to clean up. An object's
          // lease that needs a clean-up stays that way, so that its next sync does it.
          leased.lease().setNeedsCleanUp(false);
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
          sql.render(
              Template.COMPACT,
              Map.of(
                  "catalog", sql.quote(requireNonNull(sql.dialect().place(sql.schema()).catalog())),
                  "table", sql.quotedTable(table),
                  "keepSnapshots", sql.literal(keep.toSeconds() + "s"),
                  "keepOrphans",
                      sql.literal(
                          Collections.max(List.of(keep, KEEP_ORPHANS)).toSeconds() + "s"))));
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
