package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.ObjectSettings.Api;
import io.sfmirror.database.Target;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.http.ConnectionLimit.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One object's part in a sync: first its changes, and then its tasks. Those are two calls, so that
 * every object's changes can come before anyone's tasks.
 */
public final class SyncJob implements Job {
  /** Hears how a job gets on. */
  public interface Observer {
    /** The changes are committed, or given up. An attempt may have described the object again. */
    default void changesEnded(SyncResult result, ReplicatedObject asLastAttempted) {}

    default void finished(SyncResult result) {}
  }

  private final SyncRun run;
  private final SyncRequest request;
  private final SyncRequest requestWithRepair;
  private final List<Problem> problemsBefore;
  private final @Nullable Lookahead lookahead;
  private ReplicatedObject object;
  private Observer observer = new Observer() {};

  // Both are set by readChanges. The object's elapsed time counts from when its ObjectRun is
  // created, so the constructor does not create it.
  private ObjectRunner.@Nullable ObjectRun objectRun;
  private @Nullable SyncResult result;
  // None unless the changes are committed.
  private List<Task> tasks = List.of();
  // The first thing that went wrong. The other tasks still get their turns.
  private @Nullable Failure failure;

  /** The job also repairs the rows that {@code problemsBefore} names as differing. */
  public SyncJob(
      SyncRun run,
      ReplicatedObject object,
      SyncRequest request,
      List<Problem> problemsBefore,
      @Nullable Lookahead lookahead) {
    this.run = run;
    this.object = object;
    this.request = request;
    this.requestWithRepair = DifferingRows.withRepair(request, problemsBefore);
    this.problemsBefore = problemsBefore;
    this.lookahead = lookahead;
  }

  public void reportTo(Observer listener) {
    observer = listener;
  }

  @Override
  public String object() {
    return object.name();
  }

  /** How many rows have changed, as far as is known in advance. */
  long size() {
    return lookahead == null ? 0 : lookahead.probe().size();
  }

  @Override
  public boolean isLarge() {
    return size() >= (object.settings().api() == Api.BULK ? 1 : object.settings().largeExtract());
  }

  @Override
  public void readChanges() {
    objectRun = run.runner().begin(run.workload(), object);
    try {
      result =
          objectRun()
              .attempt(
                  attempt -> {
                    object = attempt.object();
                    return new ObjectSync(attempt.with(lookahead), run.org())
                        .run(requestWithRepair, run.id(), run.probes());
                  });
      UpkeepTask upkeep = new UpkeepTask(run, objectRun(), object, problemsBefore);
      tasks = inOrder(upkeep);
      objectRun().blockedColumns().ifPresent(this::fail);
      upkeep.backOffIfDue(request).ifPresent(this::fail);
    } catch (Failure e) {
      fail(e);
    }
    if (!hasTasksDue()) {
      reviewProblems();
    }
    observer.changesEnded(result(), object);
  }

  private List<Task> inOrder(UpkeepTask upkeep) {
    List<Task> ofFeatures =
        run.features().stream().flatMap(feature -> feature.tasksOf(object).stream()).toList();
    List<Task> all = new ArrayList<>();
    ofFeatures.stream().filter(Task::precedesUpkeep).forEach(all::add);
    all.add(upkeep);
    ofFeatures.stream().filter(task -> !task.precedesUpkeep()).forEach(all::add);
    all.add(new Compaction(run.target(), object));
    return all;
  }

  @Override
  public boolean hasTasksDue() {
    return tasks.stream().anyMatch(this::isDue);
  }

  private boolean isDue(Task task) {
    return task.isDue(objectRun().report().checkpoint());
  }

  @Override
  public void runTasks(BooleanSupplier shouldYield) {
    for (Task task : tasks) {
      if (isDue(task)) {
        runTask(task, shouldYield);
      }
    }
    reviewProblems();
  }

  private void runTask(Task task, BooleanSupplier shouldYield) {
    RunReport report = objectRun().report();
    report.beginTasks();
    Optional<Failure> failed = Optional.empty();
    try {
      objectRun()
          .attempt(
              attempt -> {
                attempt.source().extractor().calls().setPurpose(Purpose.OTHER);
                task.run(attempt, requestWithRepair, shouldYield);
                return true;
              });
    } catch (Failure e) {
      failed = task.giveUp(e);
    }
    if (failure != null) {
      // The result has room for one error.
      failed.ifPresent(later -> report.warn(later.getMessage()));
      fail(failure);
    } else if (failed.isPresent()) {
      fail(failed.get());
    } else {
      result = report.success();
      if (task.addsToRunLog()) {
        run.recordAgain(result);
      }
    }
  }

  /** Adds the open problems to the result. If they cannot be read, the job fails. */
  private void reviewProblems() {
    RunReport report = objectRun().report();
    if (failure != null && (!result().committedChanges() || report.isRepairUnfinished())) {
      return;
    }
    Upkeep upkeep = requireNonNull(result().upkeep());
    try {
      Consumer<Problems> update =
          problems ->
              DifferingRows.afterSync(problems, problemsBefore, upkeep, report.skippedAsOlder());
      List<Problem> all =
          objectRun().attempt(attempt -> run.problems().after(object.table().name(), update));
      List<Problem> open = object.settings().openAmong(all);
      result = result().with(open);
      if (!open.isEmpty() && failure == null) {
        run.recordAgain(result);
      }
    } catch (Failure e) {
      fail(e);
    }
  }

  private void fail(Failure why) {
    failure = requireNonNullElse(failure, why);
    result =
        objectRun().report().failure(run.problems().ofUnfinished(objectRun().outcomeOf(failure)));
    run.recordFailures(List.of(result));
  }

  @Override
  public void finish() {
    observer.finished(result());
  }

  boolean hasLostDatabase() {
    return run.workload().outage().isOfDatabase();
  }

  private ObjectRunner.ObjectRun objectRun() {
    return requireNonNull(objectRun);
  }

  /** How the object has fared so far. There is none before {@link #readChanges}. */
  public SyncResult result() {
    return requireNonNull(result);
  }

  /**
   * For a database that does not tidy up its storage by itself. No row depends on it, so the object
   * never fails for it.
   */
  private record Compaction(Target target, ReplicatedObject object) implements Task {
    @Override
    public boolean isDue(Checkpoint committed) {
      return target.isDueForCompaction(object.table().name());
    }

    @Override
    public void run(Attempt attempt, SyncRequest request, BooleanSupplier shouldYield) {
      target.compact(object.table(), this::warn);
    }

    @Override
    public Optional<Failure> giveUp(Failure why) {
      warn("Its compaction is left to the next run. " + why.getMessage());
      return Optional.empty();
    }

    private void warn(String warning) {
      LoggerFactory.getLogger(SyncJob.class).warn("{}: {}", object.name(), warning);
    }
  }
}
