package io.sfmirror.command;

import io.sfmirror.command.Check.Finding;
import io.sfmirror.command.Check.Level;
import io.sfmirror.config.Config;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.events.ChangeEvents;
import io.sfmirror.salesforce.events.EventSetup;
import io.sfmirror.salesforce.events.StreamFailure;
import io.sfmirror.text.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code check} finds out about change events. Nothing here is more than a warning, as polling
 * works without them.
 */
final class EventsCheck {
  private static final int OBJECTS_WITHOUT_ADD_ON = 5;
  private static final int MOST_NAMED = 20;

  private final Config config;
  private final Salesforce salesforce;
  private final Workload workload;
  private final List<Finding> findings = new ArrayList<>();

  EventsCheck(Config config, Salesforce salesforce, Workload workload) {
    this.config = config;
    this.salesforce = salesforce;
    this.workload = workload;
  }

  List<Finding> run() {
    List<String> objects =
        workload.objects().stream()
            .filter(object -> object.settings().followsEvents())
            .map(ReplicatedObject::name)
            .toList();
    if (!objects.isEmpty()) {
      ChangeEvents events = salesforce.changeEvents(workload::now);
      checkObjects(events, objects);
      checkDeliveries(events);
    }
    return findings;
  }

  /** Setup's list says what is on, if the user may read it. The Pub/Sub API is asked as well. */
  private void checkObjects(ChangeEvents events, List<String> objects) {
    Optional<Set<String>> captured = events.setup().captured();
    List<String> working = new ArrayList<>();
    List<String> off = new ArrayList<>();
    boolean isReachable = true;
    for (String object : objects) {
      if (captured.isPresent() && !captured.get().contains(ChangeEvents.eventName(object))) {
        off.add(object);
      } else if (isReachable) {
        Optional<Failure> failure = trySubscribing(events, object);
        if (failure.isEmpty()) {
          working.add(object);
        } else if (failure.get() instanceof StreamFailure refusal
            && refusal.kind() == StreamFailure.Kind.CAPTURE_OFF) {
          off.add(object);
        } else {
          note(Level.WARNING, object + " gets no change events. " + failure.get().getMessage());
          isReachable = !failure.get().isTransient();
        }
      }
    }
    if (!working.isEmpty()) {
      note(
          Level.OK,
          "'run' can listen to the change events of " + Lists.abridged(working, MOST_NAMED) + ".");
    }
    if (!off.isEmpty()) {
      warnOfCaptureOff(off, captured);
    }
  }

  private Optional<Failure> trySubscribing(ChangeEvents events, String object) {
    try {
      events.requireSubscribable(object, workload.orgId());
      return Optional.empty();
    } catch (Failure e) {
      return Optional.of(e);
    }
  }

  private void warnOfCaptureOff(List<String> objects, Optional<Set<String>> captured) {
    note(
        Level.WARNING,
        "Change Data Capture is off for %s, so changes wait for the next poll. %s Without an add-on, an org can select %s objects%s."
            .formatted(
                Lists.abridged(objects, MOST_NAMED),
                StreamFailure.TURN_CAPTURE_ON,
                OBJECTS_WITHOUT_ADD_ON,
                captured.map(names -> ", and this one has " + names.size()).orElse("")));
  }

  private void checkDeliveries(ChangeEvents events) {
    if (config.salesforce().events().reserve().amount() == 0) {
      return;
    }
    try {
      EventSetup.Deliveries daily = events.setup().deliveries();
      boolean hasSpare = daily.isEnoughToListen();
      note(
          hasSpare ? Level.OK : Level.WARNING,
          "The org has %s of its %s daily deliveries of events left, and sfmirror leaves %s for others.%s"
              .formatted(
                  daily.remaining(),
                  daily.max(),
                  daily.reserved(),
                  hasSpare
                      ? ""
                      : " So 'run' only polls until more come free. To listen now, lower"
                          + " salesforce.eventsReserve."));
    } catch (StreamFailure e) {
      note(Level.WARNING, "'run' will not listen to change events. " + e.getMessage());
    }
  }

  private void note(Level level, String message) {
    findings.add(Finding.note("events", level, message));
  }
}
