package io.sfmirror.replication;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.database.Names;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.text.Suggestions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the org's objects and how each would be replicated. It needs no database. */
public final class Inventory {
  private static final int DESCRIBES_AT_ONCE = 100;

  /**
   * One object.
   *
   * @param rows Salesforce's cached count, where it has one
   * @param obstacle why it cannot be replicated, or null
   */
  public record Entry(
      String name,
      boolean selected,
      @Nullable Long rows,
      @Nullable String changes,
      @Nullable String deletes,
      @Nullable String obstacle) {}

  private Inventory() {}

  /** Here the choice filters the whole org, not the configured list. */
  public static List<Entry> of(Mirror mirror, Choice choice) {
    Salesforce salesforce = mirror.salesforce();
    List<ObjectSummary> all = salesforce.objects();
    for (NamePattern name : choice.only()) {
      List<String> names = all.stream().map(ObjectSummary::name).toList();
      if (!name.isWildcard() && names.stream().noneMatch(name::matches)) {
        throw Failure.usage(
            "The org has no object "
                + name
                + " that the user may read."
                + Suggestions.didYouMean(name.toString(), names));
      }
    }
    List<ObjectSummary> objects = all.stream().filter(object -> choice.has(object.name())).toList();
    Map<String, Long> counts = salesforce.recordCounts();
    Instant now = salesforce.now();
    List<Entry> entries = new ArrayList<>();
    // A batch at a time, as a whole org's describes are large.
    for (int from = 0; from < objects.size(); from += DESCRIBES_AT_ONCE) {
      entries.addAll(
          entries(
              mirror,
              objects.subList(from, Math.min(objects.size(), from + DESCRIBES_AT_ONCE)),
              counts,
              now));
    }
    return entries;
  }

  private static List<Entry> entries(
      Mirror mirror, List<ObjectSummary> objects, Map<String, Long> counts, Instant now) {
    Map<String, String> obstacles = new HashMap<>();
    Map<String, ObjectDescription> described =
        mirror
            .salesforce()
            .describe(
                objects.stream()
                    .filter(object -> object.obstacle() == null)
                    .map(ObjectSummary::name)
                    .toList(),
                (name, why) -> obstacles.put(name, why.getMessage()));
    Map<String, Mapping> mappings = new HashMap<>();
    Map<String, Probe> samples = new HashMap<>();
    for (ObjectDescription object : described.values()) {
      ObjectEntry entry = mirror.config().entryFor(object.name());
      try {
        Mapping mapping =
            Mapping.of(
                object,
                entry == null ? mirror.config().defaults() : entry.settings(),
                false,
                Names.unlimited(mirror.config().target()));
        mappings.put(object.name(), mapping);
        // An object with a count can be read; asking the others costs a call per five.
        if (!counts.containsKey(object.name())) {
          samples.put(object.name(), Probe.sample(mapping.matching(mapping.table().fields())));
        }
      } catch (Failure e) {
        obstacles.put(object.name(), reason(e));
      }
    }
    mirror.salesforce().probe(List.copyOf(samples.values()), now);
    samples.forEach(
        (name, probe) ->
            Stream.ofNullable(probe.refusal())
                .forEach(refusal -> obstacles.put(name, reason(refusal))));
    List<Entry> entries = new ArrayList<>();
    for (ObjectSummary object : objects) {
      String obstacle =
          object.obstacle() != null ? object.obstacle() : obstacles.get(object.name());
      Mapping mapping = obstacle == null ? mappings.get(object.name()) : null;
      entries.add(
          new Entry(
              object.name(),
              mirror.config().entryFor(object.name()) != null,
              counts.get(object.name()),
              mapping == null ? null : changes(mapping),
              mapping == null ? null : deletes(mapping),
              obstacle));
    }
    return entries;
  }

  private static String reason(Failure failure) {
    return failure instanceof NotReplicable obstacle ? obstacle.reason() : failure.getMessage();
  }

  private static String changes(Mapping mapping) {
    FieldDescription filter = mapping.tracking().filter();
    return filter == null ? "whole read" : filter.name();
  }

  private static String deletes(Mapping mapping) {
    if (mapping.settings().deletes() == DeleteMode.IGNORE) {
      return "ignored";
    }
    if (mapping.tracking().filter() == null) {
      return "whole read";
    }
    return mapping.object().hasDeleteLog()
        ? "delete log"
        : mapping.settings().reconcile() != null ? "reconcile" : "not seen";
  }
}
