package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointCodec;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.database.DirectLoad;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;

/**
 * A large load into an empty table, which a later run can carry on from its last committed page.
 */
final class FirstLoad {
  private final Attempt attempt;
  private final Plan plan;
  private final Query query;
  private final DirectLoad load;

  FirstLoad(Attempt attempt, Plan plan) {
    this.attempt = attempt;
    this.plan = plan;
    this.query = plan.rows();
    this.load = new DirectLoad(attempt.session(), attempt.intake());
  }

  private String fingerprint() {
    return CheckpointCodec.fingerprint(
        attempt.run().orgId(), query.soql(), attempt.mapping().scope());
  }

  /**
   * A load gives up the position, so it is not for a window of a table that something else drains.
   */
  boolean canStart(long expected) {
    return plan.emptyTable()
        && plan.covers()
        && (plan.last() == null || plan.readsAll())
        && expected >= attempt.mapping().settings().largeExtract()
        && attempt.table().takesDirectLoad();
  }

  /**
   * Only if the query and the count both match: anything else means the table is not what the
   * cursor says.
   */
  boolean canResume(Checkpoint.Loading loading) {
    return loading.query().equals(fingerprint())
        && attempt.table().takesDirectLoad()
        && attempt.table().all().count() == loading.rows();
  }

  Checkpoint.Loading begin() {
    return new Checkpoint.Loading(
        fingerprint(), Positions.after(plan, attempt.run(), false), "", 0);
  }

  /** Returns the number of rows delivered. The position is that of the load's first attempt. */
  long run(Checkpoint checkpoint, Checkpoint.Loading from, long expected) {
    String org = attempt.run().orgId();
    attempt.save(checkpoint.loading(org, from));
    FieldDescription filter = attempt.mapping().tracking().filter();
    long remaining =
        expected == Probe.TOO_MANY_TO_COUNT ? expected : Math.max(0, expected - from.rows());
    return attempt.withProgress(
        "",
        remaining,
        () ->
            load.run(
                sink -> attempt.extractor().readResumably(query, expected, from.cursor(), sink),
                (cursor, rows) ->
                    attempt.save(
                        checkpoint.loading(
                            org,
                            new Checkpoint.Loading(
                                from.query(), from.position(), cursor, from.rows() + rows))),
                () -> {
                  if (from.cursor().isEmpty()) {
                    // Every row was read. A resumed load has not read those that its first attempt
                    // rejected.
                    attempt.rejects().forgetUnseen();
                  }
                  Watermark highest = filter == null ? null : attempt.table().max(filter);
                  attempt.save(
                      checkpoint.at(
                          org,
                          Positions.withMaxima(from.position(), plan, attempt.table(), highest)));
                }));
  }

  long committed() {
    return load.committed();
  }
}
