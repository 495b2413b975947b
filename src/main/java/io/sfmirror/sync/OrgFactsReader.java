package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.preflight.Workload;
import io.sfmirror.salesforce.Salesforce;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks Salesforce what the plans of all objects share: which transactions have ended, and the
 * user's time zone. That has to come before the first query for rows; {@link OrgFacts} says why.
 */
record OrgFactsReader(Salesforce salesforce, Workload workload, List<Feature> features) {
  private static final Logger LOG = LoggerFactory.getLogger(OrgFactsReader.class);
  // How far back a table that has never synced looks for an open transaction.
  private static final Duration FIRST_LOOK_BACK = Duration.ofDays(1);

  OrgFacts read() {
    OrgFacts org =
        new OrgFacts(workload.orgId(), workload.now(), latestDateCovered(), workload.localNow());
    return workload.objects().stream().anyMatch(this::needsUserZone)
        ? org.withUserZone(salesforce.userZone())
        : org;
  }

  private boolean needsUserZone(ReplicatedObject object) {
    return features.stream()
        .anyMatch(
            feature ->
                feature.needsUserZone(
                    object,
                    workload.checkpoints().position(object.table().name()),
                    workload.now()));
  }

  private @Nullable Instant latestDateCovered() {
    // The answer is the same for the whole org, and any object with a delete log can give it.
    List<String> logged =
        Stream.concat(
                workload.objects().stream()
                    .filter(object -> object.describe().hasDeleteLog())
                    .map(ReplicatedObject::name),
                workload.orgObjects().stream()
                    .filter(object -> object.hasDeleteLog() && object.obstacle() == null)
                    .map(ObjectSummary::name))
            .distinct()
            .toList();
    if (!workload.mayHaveObjects() || logged.isEmpty()) {
      return workload.now();
    }
    Instant covered = salesforce.latestDateCovered(logged, earliestSettledTime(), workload.now());
    if (covered == null) {
      LOG.warn(
          "Salesforce did not say which transactions have ended, so the next run reads this window"
              + " again.");
    }
    return covered;
  }

  private Instant earliestSettledTime() {
    Checkpoints checkpoints = workload.checkpoints();
    Stream<Instant> ofSynced =
        workload.chosen().stream()
            .flatMap(object -> Stream.ofNullable(checkpoints.position(object.table())))
            .map(Position::deletesFrom);
    Stream<Instant> ofOthers =
        workload.objects().stream()
            .filter(object -> !checkpoints.hasSynced(object.table().name()))
            .map(object -> settledTimeOfFirstLoad(workload.checkpoint(object)));
    return Stream.concat(ofSynced, ofOthers)
        .min(Comparator.naturalOrder())
        .orElseGet(() -> settledTimeOfFirstLoad(null));
  }

  private Instant settledTimeOfFirstLoad(@Nullable Checkpoint checkpoint) {
    return checkpoint == null || checkpoint.loading() == null
        ? workload.now().minus(FIRST_LOOK_BACK)
        : checkpoint.loading().position().deletesFrom();
  }
}
