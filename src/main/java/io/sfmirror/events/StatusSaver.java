package io.sfmirror.events;

import io.sfmirror.daemon.Scheduler;
import io.sfmirror.database.Target;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.secret.Secrets;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores the streams' statuses for {@code sfmirror status}, on a thread that nothing waits for. */
final class StatusSaver {
  private static final Logger LOG = LoggerFactory.getLogger(StatusSaver.class);

  private final Target target;
  private final Secrets secrets;
  private final Supplier<Map<String, EventStatus>> byTable;
  private final Scheduler scheduler;
  private final Semaphore changes = new Semaphore(0);
  private boolean isFailing;

  StatusSaver(
      Target target,
      Secrets secrets,
      Supplier<Map<String, EventStatus>> byTable,
      Scheduler scheduler) {
    this.target = target;
    this.secrets = secrets;
    this.byTable = byTable;
    this.scheduler = scheduler;
  }

  /** Never blocks. */
  void saveSoon() {
    changes.release();
  }

  /** Until the thread is interrupted. */
  void run() {
    try {
      while (true) {
        save(byTable.get());

        if (changes.tryAcquire(EventStatus.REPORTED_EVERY.toSeconds(), TimeUnit.SECONDS)) {
          changes.drainPermits();
        }
      }
    } catch (InterruptedException | Cancellation e) {
      LOG.debug("The statuses of the streams are no longer stored");
    }
  }

  synchronized void save(Map<String, EventStatus> statuses) {
    if (statuses.isEmpty()) {
      return;
    }

    try {
      scheduler.useDatabase(
          () ->
              target.withConnection(
                  connection -> {
                    new EventsTable(connection).save(statuses, secrets);
                    return true;
                  }));
      isFailing = false;
      LOG.debug("Stored the statuses of the streams");
    } catch (Cancellation e) {
      throw e;
    } catch (RuntimeException e) {
      if (!isFailing) {
        LOG.warn(
            "'sfmirror status' may show an outdated state of the change events. {}",
            Failure.of(e).getMessage());
      }
      isFailing = true;
    }
  }
}
