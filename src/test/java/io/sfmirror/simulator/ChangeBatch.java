package io.sfmirror.simulator;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One transaction's changes, and the events that Salesforce makes of them. */
final class ChangeBatch {
  private static final int MOST_CHANGES = 100_000;
  private static final String OVERFLOW_ID = "000000000000000AAA";

  private record Change(SimulatedObject object, String type, Map<String, String> values) {
    /** A record that is changed twice gets one event. */
    Change followedBy(Change next) {
      if (!next.type.equals("UPDATE")) {
        return next;
      }
      Map<String, String> all = new HashMap<>(values);
      all.putAll(next.values);
      return new Change(object, type, all);
    }

    /** Towards the overflow, each updated field counts. */
    int size() {
      return type.equals("UPDATE") ? values.size() : 1;
    }
  }

  private final Map<String, Change> byId = new LinkedHashMap<>();

  void add(SimulatedObject object, String type, String id, Map<String, String> values) {
    byId.merge(id, new Change(object, type, values), Change::followedBy);
  }

  /** Records with identical changes share an event. */
  List<ChangeEvent> events(Instant committedAt) {
    Map<Change, List<String>> merged = new LinkedHashMap<>();
    long size = 0;
    for (Map.Entry<String, Change> entry : byId.entrySet()) {
      Change change = entry.getValue();
      size += change.size();
      if (size > MOST_CHANGES) {
        merged.put(new Change(change.object, "GAP_OVERFLOW", Map.of()), List.of(OVERFLOW_ID));
      } else {
        merged.computeIfAbsent(change, same -> new ArrayList<>()).add(entry.getKey());
      }
    }
    List<ChangeEvent> events = new ArrayList<>();
    merged.forEach(
        (change, ids) ->
            events.add(
                new ChangeEvent(
                    change.object.name(),
                    change.type,
                    ids,
                    committedAt,
                    change.object.fields(),
                    change.values)));
    return events;
  }
}
