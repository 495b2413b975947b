package io.sfmirror.command;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.target.Inspector.Checkpoints;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Preflight} found for a command to work on.
 *
 * @param now Salesforce's clock when the command began
 * @param localNow this machine's clock at that moment
 * @param checkpoints as they were then; under an object's lock, read its own again
 * @param order the names of all chosen objects, as the config lists them
 * @param objects those that can be worked on
 * @param ruledOut the others
 * @param mistakes in the config; any of them stops the command
 */
record Workload(
    String orgId,
    Instant now,
    Instant localNow,
    Names names,
    List<ObjectSummary> orgObjects,
    Checkpoints checkpoints,
    List<String> order,
    List<ReplicatedObject> objects,
    List<RuledOut> ruledOut,
    List<String> mistakes,
    List<String> likelyTypos,
    Outage outage) {

  /** An object that was given up, before or during the work on it. */
  record RuledOut(String name, String table, boolean named, Failure why) {}

  @Nullable Checkpoint checkpoint(ReplicatedObject object) {
    return checkpoints.readable().get(object.table().name());
  }
}
