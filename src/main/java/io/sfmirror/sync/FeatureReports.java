package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Target;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Finding;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.salesforce.Salesforce;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Feature} adds to check, status, fields, init, verify and dry runs. Each method does
 * nothing unless the feature has something for it.
 */
public interface FeatureReports {
  /**
   * What {@code check} has found out so far.
   *
   * @param target null if the database cannot be used
   * @param rowCounts by object name, Salesforce's cached counts
   * @param interval the time between two syncs
   */
  record CheckContext(
      Config config,
      Salesforce salesforce,
      @Nullable Target target,
      Workload workload,
      List<Feature> features,
      Map<String, Long> rowCounts,
      Duration interval) {}

  /**
   * One table, while {@code verify} has its lock.
   *
   * @param inSalesforce the rows that Salesforce has delivered
   * @param mostIds how many Ids of faults to name
   * @param leaveOut hears of what cannot be compared, and why
   */
  record VerifyContext(
      LockedObject locked,
      IdSet inSalesforce,
      boolean deep,
      int mostIds,
      BiConsumer<String, String> leaveOut) {}

  /**
   * The rows whose copies do not match them.
   *
   * @param follower the name of the follower that has the copies
   * @param ids the first of them
   * @param toRead those of them that reading their rows again would mend
   */
  record Faults(String follower, long count, List<String> ids, List<String> toRead) {}

  /** A feature's part of what {@code status} says about one table. */
  interface StatusDetail {
    default @Nullable String warning() {
      return null;
    }
  }

  /**
   * What an object reads because of its parents, for the estimate of API calls.
   *
   * @param parents the objects whose changes are probed
   * @param queries how many more a run sends if they have all changed
   */
  record ParentReads(List<String> parents, int queries, boolean refreshesAtMidnight) {
    public static final ParentReads NONE = new ParentReads(List.of(), 0, false);
  }

  default List<Finding> check(CheckContext context) {
    return List.of();
  }

  /**
   * Warns of what the next sync does to a table that exists. {@code foreseen} are the problems that
   * it will have.
   */
  default void checkTable(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      List<Problem> foreseen,
      Consumer<String> warnings) {}

  default Optional<ParentReads> parentReadsOf(ReplicatedObject object) {
    return Optional.empty();
  }

  /**
   * For the command "fields": what has a computed field read again, beside a change of its row and
   * the periodic refresh.
   */
  default List<String> refreshCauses(ReplicatedObject object, FieldDescription field) {
    return List.of();
  }

  /** Adds what it reports of an object for which nothing had to be done. */
  default void reportIdle(ReplicatedObject object, RunReport report) {}

  /** For a table that {@code init} creates. */
  default List<String> initWarnings(ReplicatedObject object) {
    return List.of();
  }

  /** For a dry run: its steps between the alignment and the reads. */
  default List<PlannedStep> stepsBeforeReads(
      Attempt attempt, ObjectTable table, Checkpoint checkpoint) {
    return List.of();
  }

  /** For a dry run: those after the upkeep. */
  default List<PlannedStep> stepsAfterUpkeep(ReplicatedObject object) {
    return List.of();
  }

  /** Checks its copies against the table's rows. */
  default Optional<Faults> verify(VerifyContext context) {
    return Optional.empty();
  }

  /** By table name. */
  default Map<String, ? extends StatusDetail> status(
      List<ConfiguredObject> objects, Checkpoints checkpoints, Catalog catalog) {
    return Map.of();
  }
}
