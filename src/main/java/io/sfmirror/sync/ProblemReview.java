package io.sfmirror.sync;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.ProblemList;
import io.sfmirror.database.Target;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a table's problems once a command has done its work on it, so that its result has them. */
public record ProblemReview(Workload workload, Target target) {
  private static final Logger LOG = LoggerFactory.getLogger(ProblemReview.class);

  /** All of the table's problems, the accepted ones too. Throws if they cannot be read. */
  public List<Problem> read(String table) {
    return target.withProblems(table, ProblemList::review);
  }

  /** The same, after an update. */
  List<Problem> after(String table, Consumer<Problems> update) {
    ConfiguredObject object = chosen(table).orElseThrow();
    Checkpoint checkpoint = workload.checkpoints().readable().get(table);
    boolean isUpgrade = checkpoint != null && checkpoint.predatesProblems();
    return target.withProblems(
        table,
        stored ->
            stored.review(() -> update.accept(new Problems(stored, object.settings(), isUpgrade))));
  }

  /**
   * For an object that has failed or was skipped: its outcome with the open problems. If the
   * database does not answer, they are those from the start of the command.
   */
  public Outcome ofUnfinished(Outcome outcome) {
    ConfiguredObject object = chosen(outcome.table()).orElse(null);
    Optional<Problem> hidden = hiddenObject(workload, outcome);
    if (object == null || (outcome.status() == Status.SKIPPED && hidden.isEmpty())) {
      return outcome;
    }
    List<Problem> problems = workload.checkpoints().problemsOf(object.table());
    try {
      if (hidden.isPresent()) {
        // A command with no usable object has not created sfmirror's own tables.
        target.prepare();
        problems = after(object.table(), stored -> stored.raise(hidden.get()));
      } else if (workload.checkpoints().hasSynced(object.table()) || canBeWorkedOn(object)) {
        problems = workload.outage().isOfDatabase() ? problems : read(object.table());
      }
    } catch (Failure e) {
      workload.outage().note(e);
      LOG.debug("{}: its problems cannot be read", object.name(), e);
      problems = problems.isEmpty() ? hidden.stream().toList() : problems;
    }
    return outcome.with(object.settings().openAmong(problems));
  }

  private boolean canBeWorkedOn(ConfiguredObject object) {
    return workload.objects().stream()
        .anyMatch(other -> other.table().name().equals(object.table()));
  }

  /** Empty unless a pattern's object is skipped, although it has a table that has been synced. */
  public static Optional<Problem> hiddenObject(Workload workload, Outcome outcome) {
    boolean isHidden =
        outcome.status() == Status.SKIPPED
            && workload.checkpoints().hasSynced(outcome.table())
            && workload.chosen().stream()
                .anyMatch(object -> object.table().equals(outcome.table()));
    return isHidden
        ? Optional.of(
            Problem.of(
                ProblemKind.HIDDEN_OBJECT,
                Problem.Extent.WHOLE,
                "%s is no longer kept up to date: %s. Restore the user's access, or drop the table."
                        .formatted(outcome.table(), outcome.error())
                    + Problems.orAccept(ProblemKind.HIDDEN_OBJECT, outcome.name())))
        : Optional.empty();
  }

  private Optional<ConfiguredObject> chosen(String table) {
    return workload.chosen().stream().filter(object -> object.table().equals(table)).findFirst();
  }
}
