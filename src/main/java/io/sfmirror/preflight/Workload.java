package io.sfmirror.preflight;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Preflight} found for a command to work on.
 *
 * @param now Salesforce's clock when the command began
 * @param localNow this machine's clock at that moment
 * @param checkpoints as they were then; under an object's lock, read its own again
 * @param selected all objects that the command is for, as the config lists them
 * @param chosen those that are due, and not paused
 * @param replicatedWithDeleteLog the names of all replicated objects that have a delete log,
 *     selected or not
 * @param objects those that can be worked on
 * @param ruledOut the others
 * @param mistakes in the config; any of them stops the command
 */
public record Workload(
    String orgId,
    Instant now,
    Instant localNow,
    Names names,
    List<ObjectSummary> orgObjects,
    Checkpoints checkpoints,
    List<ConfiguredObject> selected,
    List<ConfiguredObject> chosen,
    Set<String> replicatedWithDeleteLog,
    Describer describer,
    Protections protections,
    List<ReplicatedObject> objects,
    List<RuledOut> ruledOut,
    List<String> mistakes,
    List<String> warnings,
    Outage outage) {

  /** An object that its stored describe has ruled out may come back with a newer one. */
  public boolean mayHaveObjects() {
    return !objects.isEmpty() || describer.reliesOnStored();
  }

  /** An object that was given up, before or during the work on it. */
  public record RuledOut(String name, String table, boolean named, Failure why) {}

  public @Nullable Checkpoint checkpoint(ReplicatedObject object) {
    return checkpoints.readable().get(object.table().name());
  }

  /** As they were when the command began, the accepted ones too. */
  public List<Problem> problems(ReplicatedObject object) {
    return checkpoints.problemsOf(object.table().name());
  }

  /** With what it has to know of its parents, as far as they are described. */
  public ReplicatedObject withParents(ReplicatedObject object) {
    return withParents(object, describer::find);
  }

  ReplicatedObject withParents(ReplicatedObject object, Describes describes) {
    ReplicatedObject informed = object;
    for (DescribeHooks feature : protections.features()) {
      informed = feature.withParents(informed, describes);
    }
    return informed.withParentsAmong(replicatedWithDeleteLog);
  }

  public List<String> order() {
    return selected.stream().map(ConfiguredObject::name).toList();
  }

  Workload withObjects(List<ReplicatedObject> others) {
    return replacing(
        objects.stream().map(ReplicatedObject::name).collect(toSet()), others, List.of());
  }

  /**
   * With some objects checked again: what was found for them takes the place of what was found
   * before.
   */
  public Workload replacing(
      Set<String> again, List<ReplicatedObject> passed, List<RuledOut> failed) {
    return new Workload(
        orgId,
        now,
        localNow,
        names,
        orgObjects,
        checkpoints,
        selected,
        chosen,
        replicatedWithDeleteLog,
        describer,
        protections,
        Stream.concat(
                objects.stream().filter(object -> !again.contains(object.name())), passed.stream())
            .toList(),
        Stream.concat(
                ruledOut.stream().filter(object -> !again.contains(object.name())), failed.stream())
            .toList(),
        mistakes,
        warnings,
        outage);
  }
}
