package io.sfmirror.sync;

import io.sfmirror.config.Config;
import io.sfmirror.database.Target;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.failure.Skipped;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Workload;
import io.sfmirror.preflight.Workload.RuledOut;
import io.sfmirror.report.LogContext;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Progress;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.report.Wait;
import io.sfmirror.report.Warnings;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.secret.Secrets;
import io.sfmirror.threads.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does a command's work on its objects: several at once, each with retries, and so that one's
 * failure never stops another.
 */
public record ObjectRunner(
    Config config,
    Salesforce salesforce,
    Target target,
    List<Feature> features,
    Secrets secrets,
    Progress progress) {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectRunner.class);

  /** The reports come in the config's order, with those of the objects that were ruled out. */
  public <R extends Report> List<R> runAll(
      Workload workload, Function<ReplicatedObject, R> work, Function<Outcome, R> untouched) {
    List<R> reports = new ArrayList<>(map(workload.objects(), work));
    ruledOut(workload).forEach(outcome -> reports.add(untouched.apply(outcome)));
    return Report.inOrder(workload.order(), reports);
  }

  <T> void forEach(List<T> objects, Consumer<T> work) {
    map(
        objects,
        object -> {
          work.accept(object);
          return object;
        });
  }

  private <T, R> List<R> map(List<T> objects, Function<T, R> work) {
    AtomicInteger queued = new AtomicInteger(objects.size());
    List<R> results = new ArrayList<>();
    Wait.whileQueued(
        queued::get,
        () ->
            results.addAll(
                Workers.map(
                    "object",
                    config.parallelism(),
                    objects,
                    object -> {
                      queued.decrementAndGet();
                      return work.apply(object);
                    })));
    return results;
  }

  public List<Outcome> ruledOut(Workload workload) {
    return workload.ruledOut().stream().map(object -> outcome(object, List.of())).toList();
  }

  /** Attempts the work until it succeeds or is given up. Throws only if it is cancelled. */
  public <R> R run(
      Workload workload,
      ReplicatedObject object,
      Function<Attempt, R> work,
      BiFunction<RunReport, Outcome, R> failed) {
    ObjectRun run = begin(workload, object);
    try {
      return run.attempt(work);
    } catch (Failure e) {
      return failed.apply(run.report, run.outcomeOf(e));
    }
  }

  /** For a command that uses the database. */
  public Preflight preflight() {
    return new Preflight(config, salesforce, target, features);
  }

  public ObjectRun begin(Workload workload, ReplicatedObject object) {
    return new ObjectRun(workload, object);
  }

  /**
   * One object's part in a command. Several pieces of work can share its report, and what their
   * attempts have found out.
   */
  public final class ObjectRun {
    private final Workload workload;
    private final ReplicatedObject object;
    private final Warnings warnings = new Warnings(secrets);
    private final RunReport report;
    private final Extractor extractor;

    private final Attempts attempts;

    private ObjectRun(Workload workload, ReplicatedObject object) {
      this.workload = workload;
      this.object = object;
      this.extractor = salesforce.extractor(object.settings(), workload.now(), warnings::add);
      this.report = new RunReport(object.table(), warnings, extractor::apiCalls, progress);
      Source source = new Source(extractor, workload.now(), workload.localNow(), progress, null);
      this.attempts =
          new Attempts(
              new Attempt(object, /* mayUseCursors= */ true, features, target, source, report),
              config.retries(),
              old -> describeAgain(old, workload));
    }

    RunReport report() {
      return report;
    }

    Optional<Failure> blockedColumns() {
      return attempts.blockedColumns();
    }

    /**
     * Throws a {@link Failure} once the work is given up, and at once if another object has found a
     * server to be down.
     */
    public <R> R attempt(Function<Attempt, R> work) {
      workload.outage().throwIfKnown();
      try {
        R result = LogContext.about(List.of(object.name()), () -> attempts.run(work));
        workload.outage().end();
        return result;
      } catch (Cancellation e) {
        throw e;
      } catch (RuntimeException | OutOfMemoryError e) {
        Failure failure = Failure.of(e);
        workload.outage().note(failure);
        throw failure;
      }
    }

    public Outcome outcomeOf(Failure failure) {
      Failure why =
          failure instanceof SalesforceFailure answer && refusesObject(answer)
              ? answer.asRefusalOf(object.name())
              : failure;
      return outcome(
          new RuledOut(object.name(), object.table().name(), object.named(), why), warnings.list());
    }

    private boolean refusesObject(SalesforceFailure answer) {
      return answer.isPermanentRefusal()
          || (answer.mayMeanObjectIsUnreadable()
              && extractor.refusesFirstRow(object.matching(object.fields())));
    }
  }

  private ReplicatedObject describeAgain(ReplicatedObject object, Workload workload) {
    ObjectDescription describe =
        salesforce.describe(List.of(object.name()), (name, why) -> {}).get(object.name());
    ConfiguredObject configured =
        workload.chosen().stream()
            .filter(chosen -> chosen.name().equalsIgnoreCase(object.name()))
            .findFirst()
            .orElseThrow();
    return describe == null || describe.equals(object.describe())
        ? object
        : workload.withParents(
            ReplicatedObject.of(
                describe,
                configured,
                workload.names(),
                workload.checkpoint(object),
                workload.protections().of(describe, configured),
                features));
  }

  /**
   * An object that cannot be replicated is skipped if a pattern chose it, and fails if the user
   * named it.
   */
  private Outcome outcome(RuledOut object, List<String> warnings) {
    Failure failure = object.why();
    if (failure instanceof Skipped) {
      return new Outcome(
          object.name(), object.table(), Status.SKIPPED, null, warnings, failure.getMessage());
    }
    LogContext.log(
        List.of(object.name()), () -> LOG.debug("{} did not complete", object.name(), failure));
    if (failure instanceof NotReplicable obstacle && !object.named()) {
      return new Outcome(
          object.name(),
          object.table(),
          Status.SKIPPED,
          null,
          warnings,
          secrets.redact(obstacle.reason()));
    }
    return new Outcome(
        object.name(),
        object.table(),
        failure.code().postpones() ? Status.POSTPONED : Status.FAILED,
        failure.code(),
        warnings,
        secrets.redact(failure.getMessage()));
  }
}
