package io.sfmirror.plan;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.SyncRequest.Flag;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that a plan is made from, and what follows from it. */
public record Facts(
    ReplicatedObject object,
    Checkpoint checkpoint,
    TableFacts table,
    OrgFacts org,
    SyncRequest request) {
  ObjectSettings settings() {
    return object.settings();
  }

  WatermarkRule rule() {
    return WatermarkRule.of(settings().watermark());
  }

  WatermarkRule.Marks marks() {
    return new WatermarkRule.Marks(object, table.max(), last(), org.now());
  }

  /** Where the last successful run left off, if there was one. */
  @Nullable Position last() {
    return checkpoint.position();
  }

  /**
   * Whether rows may be wanted now that were not before: {@code where} has changed, or {@code
   * startDate} has moved back.
   */
  boolean filterMayHaveWidened() {
    Position last = last();
    if (last == null) {
      return false;
    }
    Instant was = last.scope().startDate();
    Instant is = settings().startDate();
    return !Objects.equals(last.scope().where(), settings().where())
        || (was != null && (is == null || is.isBefore(was)));
  }

  /** Whether the settings that say which rows belong in the table have changed. */
  boolean scopeChanged() {
    Position last = last();
    return last != null
        && (!Objects.equals(last.scope().where(), settings().where())
            || !Objects.equals(last.scope().startDate(), settings().startDate())
            || (last.scope().deletes() != settings().deletes()
                && settings().deletes().appliesDeletes()));
  }

  /**
   * Whether old rows that the table lacks are to be read. A table that something else empties must
   * not get them back unasked.
   *
   * <p>With {@code watermark: last-run}, a consumer may take the rows out after every run. It gets
   * old rows again only if the config sets {@code reconcile}, or {@code where} has changed.
   */
  boolean wantsMissingRows() {
    return WatermarkRule.wantsEveryRow(settings())
        || (filterMayHaveWidened() && !rule().hasFixedLength());
  }

  boolean reconcileIsDue() {
    Position last = last();
    return isDue(settings().reconcile(), last == null ? null : last.reconciledAt());
  }

  boolean refreshesFormulas() {
    Position last = last();
    return request.has(Flag.REFRESH_FORMULAS)
        || isDue(settings().formulaRefresh(), last == null ? null : last.refreshedAt());
  }

  private boolean isDue(@Nullable Duration interval, @Nullable Instant done) {
    return interval != null && (done == null || !done.plus(interval).isAfter(org.now()));
  }
}
