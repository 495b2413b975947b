package io.sfmirror.replication;

import io.sfmirror.database.IdSet;
import io.sfmirror.database.Staging;
import io.sfmirror.database.WorkTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that must leave the table, and keeps lost permissions from passing for deletes.
 */
final class Deletions {
  private static final int GUARD_ROWS = 1000;
  private static final int GUARD_SMALLEST_TABLE = 100;

  private final Attempt attempt;
  private final Mapping mapping;
  private final Staging staging;
  private final WorkTable logged;

  Deletions(Attempt attempt, Staging staging) {
    this.attempt = attempt;
    this.mapping = attempt.mapping();
    this.staging = staging;
    this.logged = staging.idTable("gone");
  }

  /** The rows that the delete log lists and that Salesforce confirms are gone. */
  IdSet logged() {
    return logged.ids();
  }

  /** Reads the log, or takes the probe's copy of it. Staged rows already speak for themselves. */
  DeleteLogCoverage readLog(Instant since, Probe.@Nullable Deletes probed, IdSet staged) {
    IdBatcher listed =
        new IdBatcher(Extractor.IDS_PER_QUERY, ids -> logged.add(confirmed(ids, staged)));
    DeleteLogCoverage coverage;
    if (probed == null) {
      coverage = attempt.extractor().deleteLogs().read(mapping.name(), since, listed::add);
    } else {
      probed.ids().forEach(listed::add);
      coverage = probed.coverage();
    }
    listed.flush();
    return coverage;
  }

  /** The log also lists undeleted rows, deactivated currencies and other objects' history rows. */
  private List<String> confirmed(List<String> listed, IdSet staged) {
    Set<String> gone =
        new LinkedHashSet<>(
            attempt.table().live().among(listed).notIn(staged).first(listed.size()));
    Query alive = mapping.live(mapping.allIds());
    attempt.extractor().readIds(alive, List.copyOf(gone), values -> gone.remove(values[0]));
    return List.copyOf(gone);
  }

  /** Throws if too many of the absent rows have vanished without a trace. */
  void guard(IdSet absent) {
    long suspects = absent.notIn(logged()).count();
    long total = suspects == 0 ? 0 : attempt.table().live().count();
    if (!isMass(suspects, total)) {
      return;
    }
    // Rows in the bin, outside the filter or anywhere in the log are accounted for.
    WorkTable seen = staging.idTable("seen");
    try {
      attempt.stage(seen, " (all Ids)", mapping.allIds());
    } catch (SalesforceFailure e) {
      if (e.obstacle() == null) {
        throw e;
      }
    }
    attempt.stageDeleteLog(seen, Instant.EPOCH);
    long vanished = absent.notIn(logged()).notIn(seen.ids()).count();
    if (isMass(vanished, total)) {
      throw new Failure(
          ExitCode.PARTIAL,
          vanished
              + " of "
              + total
              + " rows have vanished from Salesforce with no record of their deletion. The user may"
              + " have lost permission to see them, so they were kept and nothing was merged."
              + " Restore the user's access (View All Data), or, if they are really gone, run again"
              + " with --allow-mass-delete.");
    }
  }

  static boolean isMass(long vanished, long total) {
    return (vanished > GUARD_ROWS && vanished * 10 > total)
        || (total >= GUARD_SMALLEST_TABLE && vanished * 10 > total * 9);
  }
}
