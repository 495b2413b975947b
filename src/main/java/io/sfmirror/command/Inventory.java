package io.sfmirror.command;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.KnownObjects;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Describer;
import io.sfmirror.preflight.ObjectChecks;
import io.sfmirror.preflight.Workload.RuledOut;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.Feature;
import io.sfmirror.text.Suggestions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists the org's objects, and how each would be replicated. It needs no database. */
public record Inventory(Config config, Salesforce salesforce, List<Feature> features) {
  private static final int CALLS_AT_A_TIME = 5;

  /**
   * One object.
   *
   * @param rows Salesforce's cached count, where it has one
   * @param obstacle why it cannot be replicated, or null
   * @param warning what its queries cost beyond API calls, or null
   */
  public record Entry(
      String name,
      boolean selected,
      @Nullable Long rows,
      @Nullable String changes,
      @Nullable String deletes,
      @Nullable String obstacle,
      @Nullable String warning) {}

  /** Here the filter applies to the whole org, not to the configured list. */
  public List<Entry> list(ObjectFilter filter) {
    List<ObjectSummary> org = salesforce.objects();
    filter.only().stream().filter(name -> !name.isWildcard()).forEach(name -> find(name, org));
    List<ObjectSummary> objects = org.stream().filter(object -> filter.has(object.name())).toList();
    Map<String, Long> counts = salesforce.recordCounts();
    Caller caller = salesforce.caller();
    Instant now = salesforce.now();
    // A few calls' worth at a time, as a whole org's describes are large.
    return Batches.of(objects, Salesforce.DESCRIBES_PER_CALL * CALLS_AT_A_TIME).stream()
        .flatMap(batch -> entries(batch, counts, new Describer(salesforce, caller, now)).stream())
        .toList();
  }

  /** Throws if the org has no object of this name. */
  static ObjectSummary find(NamePattern name, List<ObjectSummary> org) {
    return org.stream()
        .filter(object -> name.matches(object.name()))
        .findFirst()
        .orElseThrow(
            () ->
                Failure.usage(
                    "The org has no object " + name + " that the user may read.",
                    Suggestions.didYouMean(
                            name.toString(), org.stream().map(ObjectSummary::name).toList())
                        .strip()));
  }

  private List<Entry> entries(
      List<ObjectSummary> summaries, Map<String, Long> counts, Describer describer) {
    ObjectChecks checks = new ObjectChecks(describer, Checkpoints.NONE, features);
    Names names = Names.unlimited(config.target());
    List<ReplicatedObject> described =
        checks.describe(
            summaries.stream()
                .map(object -> ConfiguredObject.asIfSelected(object, config, names))
                .toList(),
            summaries,
            names,
            // No value is read.
            listed ->
                listed.stream().collect(toMap(ConfiguredObject::name, object -> Protection.NONE)));
    // Only a query shows that an object can be read, but a listing must not run up a bill.
    checks.sample(
        described.stream()
            .filter(object -> KnownObjects.extraCost(object.name()) == null)
            .toList());
    Map<String, ReplicatedObject> readable =
        checks.passed(described).stream().collect(toMap(ReplicatedObject::name, object -> object));
    Map<String, String> obstacles =
        checks.ruledOut().stream()
            .collect(
                toMap(
                    RuledOut::name,
                    object ->
                        object.why() instanceof NotReplicable obstacle
                            ? obstacle.reason()
                            : object.why().getMessage()));
    return summaries.stream()
        .map(ObjectSummary::name)
        .map(
            name -> {
              ReplicatedObject object = readable.get(name);
              return new Entry(
                  name,
                  config.entryFor(name) != null,
                  counts.get(name),
                  object == null ? null : changes(object),
                  object == null ? null : deletes(object),
                  isPaused(name) ? "paused by 'enabled: false'" : obstacles.get(name),
                  KnownObjects.extraCost(name));
            })
        .toList();
  }

  private boolean isPaused(String object) {
    ObjectEntry entry = config.entryFor(object);
    return entry != null && !entry.settings().enabled();
  }

  private static String changes(ReplicatedObject object) {
    if (object.parentFilter() != null) {
      return "whole read by " + object.parentFilter().parent();
    }
    FieldDescription filter = object.changeFields().filter();
    return filter == null ? "whole read" : filter.name();
  }

  private static String deletes(ReplicatedObject object) {
    if (!object.settings().deletes().appliesDeletes()) {
      return "ignored";
    }
    if (object.changeFields().filter() == null) {
      return "whole read";
    }
    if (object.describe().hasDeleteLog()) {
      return "delete log";
    }
    return object.settings().reconcile() != null ? "reconcile" : "not seen";
  }
}
