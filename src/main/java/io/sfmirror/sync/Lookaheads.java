package io.sfmirror.sync;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.preflight.Describer;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.Wait;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.extract.Prober;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the {@link Lookahead}s of a run, from one look at the tables without their locks. An object
 * that gets none asks for its count and delete log itself.
 */
final class Lookaheads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lookaheads.class);

  private final Retries retries;
  private final SyncRequest request;
  private final Set<ReplicatedObject> seen = new HashSet<>();
  private final Map<String, Lookahead> byName = new LinkedHashMap<>();
  private final Set<String> unprobed = new HashSet<>();
  private @Nullable Inspector inspector;

  Lookaheads(Retries retries, SyncRequest request) {
    this.retries = retries;
    this.request = request;
  }

  /**
   * Plans and probes for those of the objects that are new, or have been described anew, since the
   * last call.
   */
  void add(List<ReplicatedObject> objects, SyncRun run) {
    List<ReplicatedObject> unseen = objects.stream().filter(seen::add).toList();
    if (unseen.isEmpty()) {
      return;
    }
    unseen.forEach(object -> byName.remove(object.name()));
    List<Lookahead> added =
        Wait.during(
            "a first look at the tables, of which some may be locked", () -> plan(unseen, run));
    added.forEach(lookahead -> byName.put(lookahead.plan().object().name(), lookahead));

    Describer describer = run.workload().describer();
    List<Probe> wanted = run.probes().toSendFor(added, run.features());

    List<Probe> probes = new ArrayList<>(affordable(wanted, run));
    List<Probe> unsent = new ArrayList<>(wanted);
    unsent.removeAll(new HashSet<>(probes));
    describer.expectAnswersTo(unsent);
    added.stream()
        .filter(lookahead -> unsent.contains(lookahead.probe()))
        .forEach(lookahead -> unprobed.add(lookahead.plan().object().name()));
    Set<String> neededForProtection =
        unseen.stream()
            .flatMap(object -> object.protection().otherObjects().stream())
            .collect(toSet());
    probes.addAll(describer.toCheckDescribesOf(neededForProtection, probes));
    try {
      describer.probe(probes);
    } catch (Failure e) {
      // At the API reserve, the objects already found to be idle can still finish.
      if (e.code() != Failure.Code.API_LIMIT) {
        throw e;
      }
    }
  }

  /**
   * If the calls do not suffice for all, the objects that have waited longest go first, so each
   * gets its turn.
   */
  private List<Probe> affordable(List<Probe> probes, SyncRun run) {
    long calls = new CallBudget(run.runner().salesforce().usage().callsLeft()).callsForProbes();
    if (Batches.of(probes, Prober.QUERIES_PER_CALL).size() <= calls) {
      return probes;
    }
    return probes.stream()
        .sorted(Comparator.comparing(probe -> lastRunOf(probe.object())))
        .limit(calls * Prober.QUERIES_PER_CALL)
        .toList();
  }

  /** A parent that is not replicated comes last. */
  private Instant lastRunOf(String object) {
    Lookahead lookahead = byName.get(object);
    if (lookahead == null) {
      return Instant.MAX;
    }
    Checkpoint.Position last = lookahead.plan().checkpoint().position();
    return last == null ? Instant.MIN : last.runStart();
  }

  private List<Lookahead> plan(List<ReplicatedObject> objects, SyncRun run) {
    if (inspector == null) {
      inspector = retries.run("Looking at the tables", Failure::isTransient, run.target()::inspect);
    }
    inspector.readCatalog(objects.stream().map(ReplicatedObject::table).toList());
    List<Lookahead> planned = new ArrayList<>();
    for (ReplicatedObject object : objects) {
      try {
        ObjectTable table = inspector.table(object.table());
        Checkpoint checkpoint =
            StoredCheckpoint.effective(object, table, run.workload().checkpoint(object));
        SyncRequest withRepair = DifferingRows.withRepair(request, run.workload().problems(object));
        planned.add(
            Lookahead.of(
                table,
                FactsReader.uncounted(
                    object, table, checkpoint, run.org(), withRepair, run.features())));
      } catch (Failure e) {
        LOG.debug(
            "{}: its table cannot be inspected; the error is reported when its turn comes",
            object.name(),
            e);
      }
    }
    return planned;
  }

  /**
   * The workload, in which the objects that there were no calls to probe are left to the next run.
   */
  Workload withoutUnprobed(Workload workload) {
    Failure why =
        new Failure(
            Failure.Code.API_LIMIT,
            "The API reserve is nearly reached, so the objects take turns.",
            "A later run goes on; to go on now, lower salesforce.apiReserve.");
    List<Workload.RuledOut> postponed =
        workload.objects().stream()
            .filter(object -> unprobed.contains(object.name()))
            .map(
                object ->
                    new Workload.RuledOut(
                        object.name(), object.table().name(), object.named(), why))
            .toList();
    return workload.replacing(
        postponed.stream().map(Workload.RuledOut::name).collect(toSet()), List.of(), postponed);
  }

  @Nullable Lookahead of(ReplicatedObject object) {
    return byName.get(object.name());
  }

  /** Those of the run's objects that are idle. It comes before {@link #close}. */
  List<IdleObjects.Idle> idle(SyncRun run) {
    List<Lookahead> current =
        run.workload().objects().stream().flatMap(object -> Stream.ofNullable(of(object))).toList();
    return inspector == null ? List.of() : new IdleObjects(run).among(current, inspector);
  }

  /** Lets go of the database. The look-aheads' plans and probes stay usable. */
  @Override
  public void close() {
    if (inspector != null) {
      inspector.close();
    }
  }
}
