package io.sfmirror.events;

import io.sfmirror.failure.Cancellation;
import io.sfmirror.target.Target;
import java.util.concurrent.Semaphore;
import java.util.function.Function;

/**
 * The target, as the threads for events use it. The scheduler lets go of a database file whenever
 * its own jobs have ended, and must not do so under one of them.
 */
final class SharedTarget {
  private final Target target;
  private final int mostUsers;
  private final Semaphore users;

  SharedTarget(Target target, int mostUsers) {
    this.target = target;
    this.mostUsers = mostUsers;
    this.users = new Semaphore(mostUsers, /* fair= */ true);
  }

  <T> T use(Function<Target, T> work) {
    try {
      users.acquire();
    } catch (InterruptedException e) {
      throw Cancellation.ofThisThread();
    }
    try {
      return work.apply(target);
    } finally {
      users.release();
    }
  }

  void releaseIfUnused() {
    if (users.tryAcquire(mostUsers)) {
      try {
        target.release();
      } finally {
        users.release(mostUsers);
      }
    }
  }
}
