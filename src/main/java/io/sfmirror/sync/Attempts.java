package io.sfmirror.sync;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.soql.RequiredFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Repeats some work on one object for as long as {@link Recovery} has something else to try. */
public final class Attempts {
  private final Retries retries;
  private final UnaryOperator<ReplicatedObject> describeAgain;
  private final Tally tally;
  private final List<Recovery> tried = new ArrayList<>();
  private Approach approach;

  public Attempts(
      ReplicatedObject object,
      DataPolicy policy,
      Retries retries,
      UnaryOperator<ReplicatedObject> describeAgain,
      Tally tally) {
    this.approach = new Approach(object, policy, true);
    this.retries = retries;
    this.describeAgain = describeAgain;
    this.tally = tally;
  }

  /** Throws the last attempt's failure if none succeeds. */
  public <R> R run(Function<Approach, R> work) {
    return retries.run(
        approach.object().name(),
        failure -> tried.get(tried.size() - 1).waits(),
        () -> untilItMustWait(work));
  }

  private <R> R untilItMustWait(Function<Approach, R> work) {
    while (true) {
      try {
        return work.apply(approach);
      } catch (Failure failure) {
        Recovery recovery = Recovery.after(failure, tried, tally.readsWindow(), mayReadByParents());
        tried.add(recovery);
        Approach changed = changed(recovery, failure);
        // The same approach at once would fail in the same way. Retries decides whether to wait.
        if (changed.equals(approach)) {
          throw failure;
        }
        approach = changed;
      }
    }
  }

  /**
   * Whether a refused query may be retried with lists of parent Ids. Not yet if it was the query
   * for changes of an object with a {@code where}: that may supply the required filter, and reading
   * all matching rows then takes fewer calls.
   */
  private boolean mayReadByParents() {
    ReplicatedObject object = approach.object();
    return object.parentFilter() == null
        && RequiredFilter.of(object.describe()).isPresent()
        && (object.settings().where() == null || !tally.readsWindow());
  }

  private Approach changed(Recovery recovery, Failure failure) {
    return switch (recovery) {
      case STAGE_INSTEAD -> new Approach(approach.object(), approach.policy(), false);
      case DESCRIBE_AGAIN -> approach.with(describeAgain.apply(approach.object()));
      case READ_WHOLE -> {
        tally.warn(
            "Read whole, as Salesforce refuses a query for its changes. " + failure.getMessage());
        yield approach.with(approach.object().readWhole());
      }
      case READ_BY_PARENTS -> approach.with(approach.object().readByParents());
      case READ_AGAIN_LATER, RETRY_LATER, GIVE_UP -> approach;
    };
  }
}
