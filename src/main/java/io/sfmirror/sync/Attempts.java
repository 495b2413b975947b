package io.sfmirror.sync;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.soql.RequiredFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Repeats some work on one object for as long as {@link Recovery} has something else to try. */
final class Attempts {
  private final Retries retries;
  private final UnaryOperator<ReplicatedObject> describeAgain;

  private final List<Recovery> tried = new ArrayList<>();
  private Attempt attempt;
  private @Nullable BlockedColumns blocked;

  Attempts(Attempt first, Retries retries, UnaryOperator<ReplicatedObject> describeAgain) {
    this.attempt = first;
    this.retries = retries;
    this.describeAgain = describeAgain;
  }

  /** Throws the last attempt's failure if none succeeds. */
  <R> R run(Function<Attempt, R> work) {
    try {
      return retries.run(
          attempt.object().name(),
          failure -> tried.get(tried.size() - 1).waits(),
          () -> untilItMustWait(work));
    } catch (BlockedColumns e) {
      blocked = e;
      attempt = attempt.with(attempt.object().postponing(e.fields()));
      return run(work);
    }
  }

  /** Empty unless the work has been done without some new fields. */
  Optional<Failure> blockedColumns() {
    return Optional.ofNullable(blocked)
        .filter(e -> !attempt.object().table().postponedFields().isEmpty())
        .map(BlockedColumns::afterCommit);
  }

  private <R> R untilItMustWait(Function<Attempt, R> work) {
    while (true) {
      try {
        return work.apply(attempt);
      } catch (Failure failure) {
        Recovery recovery =
            Recovery.after(failure, tried, attempt.report().readsWindow(), mayReadByParents());
        tried.add(recovery);
        Attempt changed = changed(recovery, failure);
        // The same approach at once would fail in the same way. Retries decides whether to wait.
        if (changed.equals(attempt)) {
          throw failure;
        }
        attempt = changed;
      }
    }
  }

  /**
   * Whether a refused query may be retried with lists of parent Ids. Not yet if it was the query
   * for changes of an object with a {@code where}: that may supply the required filter, and reading
   * all matching rows then takes fewer calls.
   */
  private boolean mayReadByParents() {
    ReplicatedObject object = attempt.object();
    return object.parentFilter() == null
        && RequiredFilter.of(object.describe()).isPresent()
        && (object.settings().where() == null || !attempt.report().readsWindow());
  }

  private Attempt changed(Recovery recovery, Failure failure) {
    return switch (recovery) {
      case STAGE_INSTEAD -> attempt.withoutCursors();
      case DESCRIBE_AGAIN -> attempt.with(describeAgain.apply(attempt.object()));
      case READ_WHOLE -> {
        attempt
            .report()
            .warn(
                "Read whole, as Salesforce refuses a query for its changes. "
                    + failure.getMessage());
        yield attempt.with(attempt.object().readWhole());
      }
      case READ_BY_PARENTS -> attempt.with(attempt.object().readByParents());
      case READ_AGAIN_LATER, RETRY_LATER, GIVE_UP -> attempt;
    };
  }
}
