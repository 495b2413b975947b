package io.sfmirror.simulator;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Change events that a test can group into transactions, hold back or make up. */
public final class ControlledEventBus extends EventBus {
  private final Org org;
  private @Nullable ChangeBatch transaction;
  private Consumer<ChangeEvent> outlet = this::publish;

  ControlledEventBus(Org org) {
    super(org);
    this.org = org;
  }

  @Override
  public void capture(String object) {
    synchronized (org) {
      if (captured().size() == MOST_OBJECTS) {
        throw new Refusal(
            "LIMIT_EXCEEDED",
            "You can track up to 5 entities unless you purchase an add-on license.");
      }
      super.capture(object);
    }
  }

  /** Outside a transaction, each change is one of its own. */
  @Override
  void changed(SimulatedObject object, String type, String id, Map<String, String> values) {
    if (!isCaptured(object)) {
      return;
    }
    if (transaction == null) {
      inTransaction(() -> changed(object, type, id, values));
    } else {
      transaction.add(object, type, id, values);
    }
  }

  /** The events come when the changes have been made, and bear that time. */
  void inTransaction(Runnable changes) {
    ChangeBatch batch = new ChangeBatch();
    transaction = batch;
    try {
      changes.run();
    } finally {
      transaction = null;
    }
    batch.events(org.now()).forEach(outlet);
  }

  /** Makes the changes, and returns their events unpublished, to be lost, repeated or reordered. */
  public List<ChangeEvent> withhold(Runnable changes) {
    synchronized (org) {
      List<ChangeEvent> withheld = new ArrayList<>();
      outlet = withheld::add;
      try {
        changes.run();
      } finally {
        outlet = this::publish;
      }
      return withheld;
    }
  }

  /** Publishes an event without values, such as a gap event. */
  public void publish(OrgObject object, String changeType, List<String> recordIds) {
    publish(
        new ChangeEvent(
            object.name(), changeType, recordIds, org.now(), object.fields(), Map.of()));
  }
}
