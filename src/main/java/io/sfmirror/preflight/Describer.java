package io.sfmirror.preflight;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Backfills;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Probe;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gets the describes for one command. A sync starts from those that earlier runs stored, and its
 * probes ask whether they have changed. Only those that may have are fetched again.
 *
 * <p>They are always fetched over SOAP, although a probe's reply has the changed one too. The two
 * APIs spell a formula's line breaks differently, which would look like a new formula.
 */
public final class Describer {
  // It is not certain that every change of permissions moves a describe's date.
  private static final Duration LONGEST_USE = Duration.ofHours(24);
  // Salesforce's servers do not agree to the second, and a change takes a moment to reach them all.
  private static final Duration MARGIN = Duration.ofMinutes(1);

  private final Salesforce salesforce;
  private final Caller caller;
  private final Instant now;
  // All by object name.
  private final Map<String, StoredDescribe> stored = new HashMap<>();
  private final Map<String, ObjectDescription> fetched =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Failure> refusals = new ConcurrentHashMap<>();
  private final List<Probe> probes = new ArrayList<>();
  // The objects that are described only because formulas read them.
  private final List<ConfiguredObject> parents = new ArrayList<>();
  // Gives stored describes by table name, for as long as probes can still confirm them.
  private Function<List<ConfiguredObject>, Map<String, StoredDescribe>> findStored =
      objects -> Map.of();

  /** {@code now} is Salesforce's clock, read before any describe. */
  public Describer(Salesforce salesforce, Caller caller, Instant now) {
    this.salesforce = salesforce;
    this.caller = caller;
    this.now = now;
  }

  /** Takes the stored describes that are still usable, now and for any parents. */
  void startFrom(
      Function<List<ConfiguredObject>, Map<String, StoredDescribe>> finder,
      List<ConfiguredObject> objects,
      Checkpoints checkpoints) {
    findStored = finder;
    takeStored(objects, checkpoints);
  }

  private void takeStored(List<ConfiguredObject> objects, Checkpoints checkpoints) {
    Map<String, StoredDescribe> byTable = findStored.apply(objects);
    for (ConfiguredObject object : objects) {
      StoredDescribe candidate = byTable.get(object.table());
      Checkpoint checkpoint = checkpoints.readable().get(object.table());
      // If a named object has never synced, a configured field that it lacks stops the command
      // before the probes. An old describe must not be the cause of that.
      boolean mayStopCommand = object.named() && !checkpoints.hasSynced(object.table());
      if (candidate != null
          && !mayStopCommand
          && isCurrent(candidate, object)
          // Another command may have met a newer describe.
          && (checkpoint == null || agrees(candidate.describe(), checkpoint))) {
        stored.put(object.name(), candidate);
      }
    }
  }

  private boolean isCurrent(StoredDescribe candidate, ConfiguredObject object) {
    return object.summary() != null
        && object.summary().obstacle() == null
        && candidate.caller().equals(caller)
        && candidate.describe().name().equals(object.name())
        && !candidate.describedAt().isAfter(now)
        && candidate.describedAt().plus(LONGEST_USE).isAfter(now);
  }

  /** Takes any stored describes of theirs, and fetches the others. */
  void addParents(List<ConfiguredObject> more) {
    parents.addAll(more);
    takeStored(more, Checkpoints.NONE);
    fetchMissing(more.stream().map(ConfiguredObject::name).toList());
  }

  boolean hasTried(String object) {
    return refusals.containsKey(object)
        || parents.stream().anyMatch(parent -> parent.name().equals(object));
  }

  /** Null unless the describe was asked for in vain. */
  public @Nullable Failure refusalOf(String object) {
    return refusals.get(object);
  }

  public @Nullable ObjectDescription find(String object) {
    StoredDescribe earlier = stored.get(object);
    return earlier != null ? earlier.describe() : fetched.get(object);
  }

  boolean reliesOnStored() {
    return !stored.isEmpty();
  }

  /** Fetches those that are not known yet. It comes before {@link #get}. */
  public void fetchMissing(List<String> objects) {
    fetched.putAll(
        salesforce.describe(
            objects.stream()
                .filter(
                    name ->
                        !stored.containsKey(name)
                            && !fetched.containsKey(name)
                            && !refusals.containsKey(name))
                .toList(),
            refusals::put));
  }

  /** Throws if Salesforce would not describe the object. */
  public ObjectDescription get(String object) {
    ObjectDescription describe = find(object);
    if (describe == null) {
      throw requireNonNullElse(
          refusals.get(object), new NotReplicable(object, "it has no describe"));
    }
    return describe;
  }

  /** Probes for those of the objects whose stored describes no probe would otherwise ask about. */
  public List<Probe> toCheckDescribesOf(Set<String> objects, List<Probe> planned) {
    Set<String> asked =
        Stream.concat(probes.stream(), planned.stream()).map(Probe::object).collect(toSet());
    return objects.stream()
        .filter(object -> stored.containsKey(object) && !asked.contains(object))
        .sorted()
        .map(Probe::describe)
        .toList();
  }

  /** All probes go through here, so that each also asks about its object's stored describe. */
  public void probe(List<Probe> more) {
    expectAnswersTo(more);
    salesforce.probe(more, now);
  }

  /** Their objects' stored describes are fetched again, unless the probes find them unchanged. */
  public void expectAnswersTo(List<Probe> more) {
    for (Probe probe : more) {
      StoredDescribe earlier = stored.get(probe.object());
      if (earlier != null) {
        probe.checkDescribeSince(earlier.describedAt().minus(MARGIN));
        probes.add(probe);
      }
    }
  }

  /**
   * Fetches each stored describe that no probe has found unchanged. Returns the objects whose
   * describes have changed.
   */
  Set<String> replaceOutdated() {
    findStored = objects -> Map.of();
    Map<String, StoredDescribe> unconfirmed = new TreeMap<>(stored);
    probes.stream()
        .filter(Probe::describeIsUnchanged)
        .map(Probe::object)
        .forEach(unconfirmed::remove);
    // A parent without a stamp has no probe. It is not worth a call in every run.
    parents.stream()
        .map(ConfiguredObject::name)
        .filter(parent -> probes.stream().map(Probe::object).noneMatch(parent::equals))
        .forEach(unconfirmed::remove);
    unconfirmed.keySet().forEach(stored::remove);
    try {
      fetchMissing(List.copyOf(unconfirmed.keySet()));
    } catch (Failure e) {
      // At the API reserve, the other objects may still be able to finish.
      if (e.code() != Failure.Code.API_LIMIT) {
        throw e;
      }
      unconfirmed.keySet().forEach(object -> refusals.put(object, e));
    }
    unconfirmed
        .entrySet()
        .removeIf(earlier -> earlier.getValue().describe().equals(fetched.get(earlier.getKey())));
    return unconfirmed.keySet();
  }

  /** By table name, the describes that this command has fetched. */
  public Map<String, StoredDescribe> toStore(List<ConfiguredObject> objects) {
    Map<String, StoredDescribe> byTable = new HashMap<>();
    for (ConfiguredObject object : Stream.concat(objects.stream(), parents.stream()).toList()) {
      ObjectDescription describe = fetched.get(object.name());
      if (describe != null) {
        byTable.put(object.table(), new StoredDescribe(describe, caller, now));
      }
    }
    return byTable;
  }

  /**
   * Whether the describe has the fields that the checkpoint knows, and none that it knows to be
   * hidden.
   */
  private static boolean agrees(ObjectDescription describe, Checkpoint checkpoint) {
    Map<String, String> described = new HashMap<>();
    describe
        .fields()
        .forEach(field -> described.put(field.name(), ReplicatedObject.signature(field)));
    return checkpoint.filledFields().entrySet().stream()
        .allMatch(
            known ->
                described.containsKey(known.getKey())
                    ? known.getValue().equals(described.get(known.getKey()))
                    : Backfills.isHidden(known.getValue()));
  }
}
