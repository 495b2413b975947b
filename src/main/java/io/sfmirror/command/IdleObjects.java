package io.sfmirror.command;

import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.report.SyncResult;
import io.sfmirror.sync.Lookahead;
import io.sfmirror.sync.Tally;
import io.sfmirror.target.IdleCommit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finishes the idle objects of a sync together, before any other starts. */
final class IdleObjects {
  private static final Logger LOG = LoggerFactory.getLogger(IdleObjects.class);

  private record Pending(IdleCommit commit, Tally tally) {}

  private IdleObjects() {}

  /**
   * Returns their results by object name. An object that the target leaves out has none, and gets a
   * job like any other.
   */
  static Map<String, SyncResult> commit(SyncRun run, Map<String, Lookahead> lookaheads) {
    Map<String, Pending> idle = new LinkedHashMap<>();
    for (ReplicatedObject object : run.workload().objects()) {
      Optional.ofNullable(lookaheads.get(object.name()))
          .flatMap(lookahead -> lookahead.idle(run.parents()))
          .ifPresent(
              plan -> {
                Tally tally = run.runner().begin(run.workload(), object).tally();
                idle.put(object.name(), new Pending(plan.toCommit(tally, run.id()), tally));
              });
    }
    Set<String> committed =
        idle.isEmpty()
            ? Set.of()
            : run.target().commitIdle(idle.values().stream().map(Pending::commit).toList());
    Map<String, SyncResult> results = new HashMap<>();
    idle.forEach(
        (object, pending) -> {
          if (committed.contains(pending.commit.table())) {
            LOG.debug("{}: committed, with nothing to read", object);
            pending.tally.setCheckpoint(pending.commit.completion().checkpoint());
            results.put(object, pending.commit.completion().run().result());
          }
        });
    return results;
  }
}
