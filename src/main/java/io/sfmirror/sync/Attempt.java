package io.sfmirror.sync;

import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Target;
import io.sfmirror.objects.ReplicatedObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One try at one object, and all that it works with. A failed attempt may show that the describe is
 * outdated, or that a read with a cursor, such as a direct load, will not work, so the next may
 * differ in those.
 */
public record Attempt(
    ReplicatedObject object,
    boolean mayUseCursors,
    List<Feature> features,
    Target target,
    Source source,
    RunReport report) {
  Attempt with(ReplicatedObject other) {
    return new Attempt(other, mayUseCursors, features, target, source, report);
  }

  Attempt with(@Nullable Lookahead answers) {
    return new Attempt(object, mayUseCursors, features, target, source.with(answers), report);
  }

  Attempt withoutCursors() {
    return new Attempt(object, false, features, target, source, report);
  }

  /** Takes the table's lock, and reads its checkpoint. */
  public LockedObject lock() {
    LockedTable table = target.lock(object.table(), report::warn);
    try {
      return new LockedObject(this, table, table.checkpoint());
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
  }
}
