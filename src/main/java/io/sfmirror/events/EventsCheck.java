package io.sfmirror.events;

import io.sfmirror.events.pubsub.ChangeEvents;
import io.sfmirror.events.pubsub.EventSetup;
import io.sfmirror.events.pubsub.PubSubConfig;
import io.sfmirror.events.pubsub.StreamFailure;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.Finding;
import io.sfmirror.report.Finding.Level;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports;
import io.sfmirror.text.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What {@code check} finds out about change events. Nothing here is more than a warning, as polling
 * works without them.
 */
final class EventsCheck {
  private static final String CUSTOM_OBJECT_ID_PREFIX = "01I";
  private static final int OBJECTS_WITHOUT_ADD_ON = 5;
  private static final int MOST_NAMED = 20;
  private static final Duration LONGEST_HEALTHY_SILENCE = Duration.ofSeconds(270);

  private final PubSubConfig config;
  private final Salesforce salesforce;
  private final Workload workload;
  private final List<Feature> features;
  private final List<Finding> findings = new ArrayList<>();

  EventsCheck(FeatureReports.CheckContext context) {
    this.config = PubSubConfig.of(context.config());
    this.salesforce = context.salesforce();
    this.workload = context.workload();
    this.features = context.features();
  }

  /** {@code pollInterval} is the time between timed polls. */
  List<Finding> run(Duration pollInterval) {
    List<String> objects =
        workload.objects().stream()
            .filter(object -> EventSettings.areFollowed(object.settings()))
            .map(ReplicatedObject::name)
            .toList();
    if (!objects.isEmpty()) {
      ChangeEvents events = new ChangeEvents(salesforce.calls(), config, workload::now);
      checkDeliveries(events, checkObjects(events, objects));
      checkApiCalls(pollInterval);
      checkTimeout();
    }
    return findings;
  }

  /**
   * Setup's list says what is on, if the user may read it. The Pub/Sub API is asked as well.
   * Returns how many objects can have a stream.
   */
  private int checkObjects(ChangeEvents events, List<String> objects) {
    Optional<Set<String>> captured = events.setup().captured();
    List<String> working = new ArrayList<>();
    List<String> off = new ArrayList<>();
    boolean isReachable = true;
    for (String object : objects) {
      if (captured.isPresent() && isSurelyOff(object, captured.get())) {
        off.add(object);
      } else if (isReachable) {
        Optional<Failure> failure = trySubscribing(events, object);
        if (failure.isEmpty()) {
          working.add(object);
        } else if (failure.get() instanceof StreamFailure refusal
            && refusal.kind() == StreamFailure.Kind.CAPTURE_OFF) {
          off.add(object);
        } else {
          isReachable = !failure.get().isTransient();
          note(
              Level.WARNING,
              (isReachable ? object + " gets no" : "No object gets")
                  + " change events. "
                  + failure.get().getMessage());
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
    return working.size();
  }

  /**
   * Salesforce's list of captured objects may give a custom object by its Id instead of its name.
   * Any custom object may then be that one.
   */
  private static boolean isSurelyOff(String object, Set<String> captured) {
    return !captured.contains(ChangeEvents.eventName(object))
        && !(object.endsWith("__c")
            && captured.stream().anyMatch(name -> name.startsWith(CUSTOM_OBJECT_ID_PREFIX)));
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

  private void checkDeliveries(ChangeEvents events, int streams) {
    if (config.reserve().amount() == 0) {
      return;
    }
    try {
      EventSetup.Deliveries daily = events.setup().deliveries();
      boolean hasSpare = daily.isEnoughFor(streams);
      note(
          hasSpare ? Level.OK : Level.WARNING,
          "The org has %s of its %s daily deliveries of events left, and sfmirror leaves %s for others.%s"
              .formatted(
                  daily.remaining(),
                  daily.max(),
                  daily.reserved(),
                  hasSpare
                      ? ""
                      : " That is too few for all objects, so 'run' only polls some or all until"
                          + " more come free. To listen now, lower salesforce.eventsReserve."));
    } catch (StreamFailure e) {
      note(Level.WARNING, "'run' will not listen to change events. " + e.getMessage());
    }
  }

  private void checkApiCalls(Duration pollInterval) {
    EventCallBudget budget = new EventCallBudget(salesforce.usage(), features, pollInterval);
    budget.addPolled(workload.objects());
    budget
        .shortage()
        .ifPresent(
            why -> note(Level.WARNING, "'run' will not listen to change events for now. " + why));
  }

  private void checkTimeout() {
    if (config.timeout().compareTo(LONGEST_HEALTHY_SILENCE) <= 0) {
      note(
          Level.WARNING,
          "A healthy stream can be silent for 270 seconds, so salesforce.eventsTimeout would"
              + " replace it, for the API calls of a poll each time. Raise it, or leave it out.");
    }
  }

  private void note(Level level, String message) {
    findings.add(Finding.note("events", level, message));
  }
}
