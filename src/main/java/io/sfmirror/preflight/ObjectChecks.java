package io.sfmirror.preflight;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.failure.Skipped;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload.RuledOut;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.http.Advice;
import io.sfmirror.soql.RequiredFilter;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Finds out which objects can be replicated, and keeps the reasons why the others cannot. */
public final class ObjectChecks {
  private final Describer describer;
  private final Checkpoints checkpoints;
  private final List<? extends DescribeHooks> features;
  private final Set<String> failed = new HashSet<>();
  private final Set<String> byParents = new HashSet<>();
  private final List<RuledOut> ruledOut = new ArrayList<>();
  private final List<String> mistakes = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  public ObjectChecks(
      Describer describer, Checkpoints checkpoints, List<? extends DescribeHooks> features) {
    this.features = features;
    this.describer = describer;
    this.checkpoints = checkpoints;
  }

  /**
   * Returns the objects whose describes allow them to be replicated. {@code protections} is asked
   * once they are described, and answers by object name.
   */
  public List<ReplicatedObject> describe(
      List<ConfiguredObject> objects,
      List<ObjectSummary> org,
      Names names,
      Function<List<ConfiguredObject>, Map<String, Protection>> protections) {
    List<ConfiguredObject> listed = new ArrayList<>();
    for (ConfiguredObject object : objects) {
      Failure unreadable = checkpoints.unreadable().get(object.table());
      ObjectSummary summary = object.summary();
      String obstacle = summary == null ? null : summary.obstacle();
      if (unreadable != null) {
        fail(object, unreadable);
      } else if (summary == null) {
        fail(object, absence(object, org));
      } else if (obstacle != null) {
        fail(object, new NotReplicable(object.name(), obstacle));
      } else {
        listed.add(object);
      }
    }

    describer.fetchMissing(listed.stream().map(ConfiguredObject::name).toList());
    Map<String, Protection> decided = protections.apply(listed);
    List<ReplicatedObject> described = new ArrayList<>();
    for (ConfiguredObject object : listed) {
      try {
        ObjectDescription describe = describer.get(object.name());
        described.add(
            ReplicatedObject.of(
                describe,
                object,
                names,
                checkpoints.readable().get(object.table()),
                requireNonNull(decided.get(object.name())),
                features));
      } catch (Failure e) {
        fail(object, e);
      }
    }
    // Once an object has synced, a field that it lacks has more likely been deleted than mistyped,
    // and gets a warning.
    for (ReplicatedObject object : described) {
      if (!checkpoints.hasSynced(object.table().name())) {
        for (String field : object.unknownFields()) {
          mistakes.add(
              lacks(object, field)
                  + " Check the name and the user's field-level security; View All Fields on the"
                  + " object shows them all.");
        }
      }
    }
    return described;
  }

  public static String lacks(ReplicatedObject object, String field) {
    return object.name()
        + " has no field "
        + field
        + "."
        + Suggestions.didYouMean(field, object.describe().fieldNames());
  }

  private static NotReplicable absence(ConfiguredObject object, List<ObjectSummary> org) {
    String hint =
        Suggestions.didYouMean(object.name(), org.stream().map(ObjectSummary::name).toList())
            .strip();
    String reason = "the org has no such object, or the user may not read it";
    if (!hint.isEmpty()) {
      return new NotReplicable(
          object.name(), reason, hint + " If not, take it off the object list.");
    }
    return new NotReplicable(
        object.name(),
        object.name().contains("__") ? reason : reason + " (" + Advice.LICENCE + ")");
  }

  /**
   * Asks Salesforce for a row of each object, as only that shows whether it can be read. Returns
   * those that can.
   */
  public List<ReplicatedObject> sample(List<ReplicatedObject> objects) {
    List<Probe> probes =
        objects.stream().map(object -> Probe.sample(object.matching(object.fields()))).toList();
    describer.probe(probes);
    for (int i = 0; i < probes.size(); i++) {
      ReplicatedObject object = objects.get(i);
      Probe probe = probes.get(i);
      Failure refusal = probe.refusal();
      if (probe.demandsFilter() && hasReadableParents(object)) {
        byParents.add(object.name());
      } else if (refusal != null) {
        fail(object, refusal);
      }
      Failure fault = probe.inconclusiveError();
      if (fault != null) {
        warnings.add(
            "A test query of %s failed, and so may its sync. %s"
                .formatted(object.name(), fault.getMessage()));
      }
    }
    return passed(objects);
  }

  private boolean hasReadableParents(ReplicatedObject object) {
    RequiredFilter filter = RequiredFilter.of(object.describe()).orElse(null);
    if (filter == null) {
      return false;
    }
    Probe probe = Probe.sample(filter.parentIds(object.fields().get(0)));
    describer.probe(List.of(probe));
    return probe.refusal() == null;
  }

  /**
   * Those that have not been ruled out. One whose test query demanded a filter is returned as an
   * object that is read by its parents.
   */
  public List<ReplicatedObject> passed(List<ReplicatedObject> objects) {
    return objects.stream()
        .filter(this::hasPassed)
        .map(object -> byParents.contains(object.name()) ? object.readByParents() : object)
        .toList();
  }

  private void fail(ConfiguredObject object, Failure why) {
    ruleOut(object.name(), object.table(), object.named(), why);
  }

  void fail(ReplicatedObject object, Failure why) {
    ruleOut(object.name(), object.table().name(), object.named(), why);
  }

  void skipForLackOfTable(ReplicatedObject object) {
    skip(
        object.name(),
        object.table().name(),
        "it has no table yet; 'sfmirror init --if-not-exists' creates it");
  }

  void skipPaused(List<ConfiguredObject> objects) {
    objects.stream()
        .filter(object -> !object.settings().enabled())
        .forEach(object -> skip(object.name(), object.table(), "paused by 'enabled: false'"));
  }

  private void skip(String name, String table, String reason) {
    failed.add(name);
    ruledOut.add(new RuledOut(name, table, false, new Skipped(reason)));
  }

  /**
   * If the user named an object that never worked, the config is wrong, and the command stops.
   * Anything else stops that object alone.
   */
  private void ruleOut(String name, String table, boolean named, Failure why) {
    failed.add(name);
    if (named
        && !checkpoints.hasSynced(table)
        && (why.code() == Code.USAGE || why.code() == Code.NOT_REPLICABLE)) {
      mistakes.add(why.getMessage());
    } else {
      ruledOut.add(new RuledOut(name, table, named, why));
    }
  }

  boolean hasPassed(ReplicatedObject object) {
    return !failed.contains(object.name());
  }

  /** Whether all that was ruled out so far is merely skipped. */
  boolean skippedOnly() {
    return ruledOut.stream()
        .allMatch(object -> !object.named() && object.why() instanceof NotReplicable);
  }

  public List<RuledOut> ruledOut() {
    return ruledOut;
  }

  List<String> warnings() {
    return warnings;
  }

  List<String> mistakes() {
    return mistakes;
  }
}
