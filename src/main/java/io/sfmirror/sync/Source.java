package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.IdPage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads one object from Salesforce, shows the progress, and does not ask what a {@link Lookahead}
 * has answered.
 *
 * @param runStart by Salesforce's clock
 * @param localStart the same moment by this machine's
 */
public record Source(
    Extractor extractor,
    Instant runStart,
    Instant localStart,
    Progress progress,
    @Nullable Lookahead lookahead) {

  public Source with(@Nullable Lookahead answers) {
    return new Source(extractor, runStart, localStart, progress, answers);
  }

  /** Salesforce's clock, which costs a call. */
  public Instant now() {
    return extractor.now();
  }

  /** Salesforce's clock without a call, by how much time has passed here since the run began. */
  public Instant estimatedNow() {
    return runStart.plus(Duration.between(localStart, Instant.now()).abs());
  }

  public boolean hasFewCalls() {
    return budget().isShort();
  }

  CallBudget budget() {
    return new CallBudget(extractor.callsLeft());
  }

  /** Whether Salesforce may be sending masks in place of the field's values. */
  public boolean arrivesMasked(FieldDescription field) {
    return field.isEncrypted() && !extractor.seesEncryptedData();
  }

  /**
   * How many of these rows Salesforce has, or else a {@link Probe} constant. The Ids come from the
   * table, and may be anything.
   */
  long countLive(ReplicatedObject object, List<String> ids) {
    List<String> usable = ids.stream().filter(Ids::usable).map(Ids::shortForm).toList();
    return usable.isEmpty() ? 0 : extractor.count(object.liveIds().withIds(usable));
  }

  /** Aborts or removes the Bulk job of an interrupted load, if the checkpoint has one. */
  public void abandonLoad(@Nullable Checkpoint checkpoint) {
    if (checkpoint != null && checkpoint.loading() != null) {
      extractor.abandon(checkpoint.object(), checkpoint.loading().cursor());
    }
  }

  long rowsInWindow(SyncPlan plan) {
    if (plan.object().parentFilter() != null) {
      return Probe.NOT_COUNTED;
    }
    return earlierAnswers(plan)
        .map(probe -> probe.countOf(plan.countQuery()))
        .orElseGet(() -> extractor.count(plan.countQuery()));
  }

  private Optional<Probe> earlierAnswers(SyncPlan plan) {
    return Optional.ofNullable(lookahead)
        .filter(ahead -> ahead.holdsFor(plan))
        .map(Lookahead::probe);
  }

  /** {@code what} follows the object's name in the progress display. */
  public void stage(WorkTable into, String what, Query query) {
    stage(into, what, query, extractor.count(query));
  }

  public void stage(WorkTable into, String what, Query query, long expectedRows) {
    if (expectedRows != 0) {
      try (Progress.Bar progress = track(query.name(), what, expectedRows)) {
        stage(into, query, expectedRows, progress);
      }
    }
  }

  public void stage(WorkTable into, Query query, long expectedRows, Progress.Bar progress) {
    if (expectedRows != 0) {
      into.load(
          sink -> {
            CountingSink rows = new CountingSink(sink, progress);
            if (deliversAll(() -> extractor.read(query, expectedRows, rows))) {
              extractor.readAgainIfShort(query, expectedRows, rows.rows(), rows);
            }
          });
    }
  }

  /**
   * For when the count is that of a wider query, so that fewer rows are no sign of a short read.
   */
  void stageUpTo(WorkTable into, Query query, long mostRows) {
    if (mostRows != 0) {
      try (Progress.Bar progress = track(query.name(), "", mostRows)) {
        into.load(sink -> extractor.read(query, mostRows, new CountingSink(sink, progress)));
      }
    }
  }

  /** Empty if the object cannot be read page by page. */
  Optional<IdPage> stageFirstPage(WorkTable into, Query query, Progress.Bar progress) {
    AtomicReference<Optional<IdPage>> page = new AtomicReference<>(Optional.empty());
    into.load(
        sink ->
            page.set(
                extractor.readFirstPage(
                    query, budget().idsPerStep(), new CountingSink(sink, progress))));
    return requireNonNull(page.get());
  }

  /** Does the reads. False if any of them ended short, so that a row's absence proves nothing. */
  public boolean deliversAll(Runnable reads) {
    return countWithheldRows(reads) == 0;
  }

  /**
   * Does the reads, and returns how many rows Salesforce has counted for them and not delivered.
   */
  public long countWithheldRows(Runnable reads) {
    return extractor.countWithheldRows(reads);
  }

  void load(Read.DirectLoad load, long expectedRows, RowSink sink) {
    long remaining =
        expectedRows == Probe.TOO_MANY_TO_COUNT
            ? expectedRows
            : Math.max(0, expectedRows - load.from().rows());
    try (Progress.Bar progress = track(load.query().name(), "", remaining)) {
      CountingSink rows = new CountingSink(sink, progress);
      extractor.readResumably(load.query(), expectedRows, load.from().cursor(), rows);
      // A resumed load rightly lacks the rows that were made during its pause.
      if (load.from().cursor().isEmpty()) {
        extractor.noteIfShort(load.query(), expectedRows, rows.rows());
      }
    }
  }

  public Progress.Bar track(String object, String what, long expectedRows) {
    return progress.start(
        object, what, expectedRows == Probe.TOO_MANY_TO_COUNT ? -1 : expectedRows);
  }

  /** The Ids that the object's delete log lists since then, but no more than {@code most}. */
  Set<String> deletedIds(String object, Instant since, int most) {
    Set<String> ids = new HashSet<>();
    extractor
        .deleteLogs(runStart)
        .read(
            object,
            since,
            id -> {
              if (ids.size() < most) {
                ids.add(id);
              }
            });
    return ids;
  }

  void readByParentIds(Query query, FieldDescription lookup, List<String> parentIds, RowSink sink) {
    try (Progress.Bar progress = track(query.name(), " (by parent)", Probe.TOO_MANY_TO_COUNT)) {
      extractor.readChildren(query, lookup, parentIds, new CountingSink(sink, progress));
    }
  }

  /**
   * Hands over the Ids in the delete log a batch at a time. Returns whether deletes may be missing
   * from it.
   */
  boolean readDeleteLog(SyncPlan plan, Read.DeleteLog read, Consumer<List<String>> action) {
    Probe.Deletes known =
        earlierAnswers(plan).map(probe -> probe.deletesSince(read.since())).orElse(null);
    if (known != null && !known.ids().isEmpty()) {
      action.accept(known.ids());
    }
    DeleteLogCoverage coverage =
        known != null
            ? known.coverage()
            : readDeleteLog(plan.object().name(), read.since(), runStart, action);
    return coverage.hasGapSince(read.lastReconcile());
  }

  /**
   * Stages every Id that the delete log lists since then, if the object has one. That includes the
   * rows deleted during this run.
   */
  public void stageDeleteLog(WorkTable into, ReplicatedObject object, Instant since) {
    if (object.describe().hasDeleteLog()) {
      readDeleteLog(object.name(), since, now(), into::add);
    }
  }

  /** The same for a parent, up to the start of the run. */
  void stageDeleteLogOfParent(WorkTable into, String parent, Instant since) {
    readDeleteLog(parent, since, runStart, into::add);
  }

  private DeleteLogCoverage readDeleteLog(
      String object, Instant since, Instant until, Consumer<List<String>> action) {
    IdBatcher batcher = new IdBatcher(Extractor.IDS_PER_QUERY, action);
    DeleteLogCoverage coverage = extractor.deleteLogs(until).read(object, since, batcher::add);
    batcher.flush();
    return coverage;
  }

  void readByIds(Query query, List<String> ids, RowSink sink) {
    try (Progress.Bar progress = track(query.name(), " (by Id)", ids.size())) {
      extractor.readIds(query, ids, new CountingSink(sink, progress));
    }
  }

  /**
   * What a look-up by Id has found.
   *
   * @param lacking the Ids that did not come, in the order in which they were asked for
   * @param withheld how many more rows Salesforce has counted than delivered
   */
  public record Found(Set<String> ids, List<String> lacking, long withheld) {
    /**
     * The Ids that Salesforce is known not to have. After a short read, any of the lacking ones may
     * still be there.
     */
    public List<String> gone() {
      return withheld == 0 ? lacking : List.of();
    }
  }

  /**
   * The one way to ask which of some Ids a query returns. They may come from a table, and so need
   * not be Ids at all.
   */
  public Found lookUp(Query query, List<String> ids) {
    return lookUp(query, ids, values -> {});
  }

  /** The same, and hands over the rows. */
  public Found lookUp(Query query, List<String> ids, RowSink rows) {
    Set<String> found = new HashSet<>();
    RowSink noting =
        values -> {
          found.add(Ids.require(query.name(), values[0]));
          rows.row(values);
        };
    try (Progress.Bar progress = track(query.name(), " (by Id)", ids.size())) {
      long withheld =
          countWithheldRows(
              () -> extractor.readUncheckedIds(query, ids, new CountingSink(noting, progress)));
      return new Found(found, ids.stream().filter(id -> !found.contains(id)).toList(), withheld);
    }
  }

  /** The same, into a work table. */
  public Found lookUp(Query query, List<String> ids, WorkTable into) {
    AtomicReference<Found> found = new AtomicReference<>();
    into.load(sink -> found.set(lookUp(query, ids, sink)));
    return requireNonNull(found.get());
  }

  /**
   * For a query without the object's {@code where}. Some objects can be read only with that, and
   * then none is found.
   */
  public Set<String> findIfAllowed(Query query, List<String> ids) {
    try {
      return lookUp(query, ids).ids();
    } catch (SalesforceFailure e) {
      if (!e.isPermanentRefusal()) {
        throw e;
      }
      return Set.of();
    }
  }
}
