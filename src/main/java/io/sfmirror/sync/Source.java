package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.report.Progress;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.extract.Bodies;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.IdPage;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.target.StagedRows;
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
 */
public final class Source {
  private final Extractor extractor;
  private final Instant runStart;
  private final Instant localStart;
  private final Progress progress;
  private final @Nullable Lookahead lookahead;

  /**
   * {@code runStart} is by Salesforce's clock, and {@code localStart} is the same moment by this
   * machine's.
   */
  public Source(
      Extractor extractor,
      Instant runStart,
      Instant localStart,
      Progress progress,
      @Nullable Lookahead lookahead) {
    this.localStart = localStart;
    this.runStart = runStart;
    this.extractor = extractor;
    this.progress = progress;
    this.lookahead = lookahead;
  }

  public Source with(@Nullable Lookahead answers) {
    return new Source(extractor, runStart, localStart, progress, answers);
  }

  /** Salesforce's clock, which costs a call. */
  Instant now() {
    return extractor.now();
  }

  /** Salesforce's clock without a call, by how much time has passed here since the run began. */
  Instant estimatedNow() {
    return runStart.plus(Duration.between(localStart, Instant.now()).abs());
  }

  /** Whether Salesforce may be sending masks in place of the field's values. */
  boolean arrivesMasked(FieldDescription field) {
    return field.isEncrypted() && !extractor.seesEncryptedData();
  }

  /**
   * How many of these rows Salesforce has, or else a {@link Probe} constant. The Ids come from the
   * table, and may be anything.
   */
  long countLive(ReplicatedObject object, List<String> ids) {
    List<String> usable = ids.stream().filter(Ids::usable).map(Ids::shortForm).toList();
    return usable.isEmpty() ? 0 : count(object.liveRows(object.withId(List.of())).withIds(usable));
  }

  /** Aborts or removes the Bulk job of an interrupted load, if the checkpoint has one. */
  public void abandonLoad(@Nullable Checkpoint checkpoint) {
    if (checkpoint != null && checkpoint.loading() != null) {
      extractor.abandon(checkpoint.object(), checkpoint.loading().cursor());
    }
  }

  long rowsInWindow(SyncPlan plan) {
    if (plan.facts().object().parentFilter() != null) {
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
  void stage(StagedRows into, String what, Query query) {
    stage(into, what, query, extractor.count(query));
  }

  void stage(StagedRows into, String what, Query query, long expectedRows) {
    if (expectedRows != 0) {
      try (Progress.Task task = track(query.name(), what, expectedRows)) {
        stage(into, query, expectedRows, task);
      }
    }
  }

  void stage(StagedRows into, Query query, long expectedRows, Progress.Task task) {
    if (expectedRows != 0) {
      into.load(
          sink -> {
            CountingSink rows = new CountingSink(sink, task);
            if (deliversAll(() -> extractor.read(query, expectedRows, rows))) {
              extractor.readAgainIfShort(query, expectedRows, rows.rows(), rows);
            }
          });
    }
  }

  /**
   * For when the count is that of a wider query, so that fewer rows are no sign of a short read.
   */
  void stageUpTo(StagedRows into, Query query, long mostRows) {
    if (mostRows != 0) {
      try (Progress.Task task = track(query.name(), "", mostRows)) {
        into.load(sink -> extractor.read(query, mostRows, new CountingSink(sink, task)));
      }
    }
  }

  /** Notes a short read if Salesforce counts more rows than were delivered, before and now. */
  void noteIfShort(Query query, long countedBefore, long delivered) {
    extractor.noteIfShort(query, countedBefore, delivered);
  }

  void noteShortRead() {
    extractor.noteShortRead();
  }

  /** Empty if the object cannot be read page by page. */
  Optional<IdPage> stageFirstPage(StagedRows into, Query query, Progress.Task task) {
    AtomicReference<Optional<IdPage>> page = new AtomicReference<>(Optional.empty());
    into.load(sink -> page.set(extractor.readFirstPage(query, new CountingSink(sink, task))));
    return requireNonNull(page.get());
  }

  long count(Query query) {
    return extractor.count(query);
  }

  /** Does the reads. False if any of them ended short, so that a row's absence proves nothing. */
  boolean deliversAll(Runnable reads) {
    return withheldFrom(reads) == 0;
  }

  /**
   * Does the reads, and returns how many rows Salesforce has counted for them and not delivered.
   */
  long withheldFrom(Runnable reads) {
    return extractor.withheldFrom(reads);
  }

  boolean usesBulk(Query query, long rows) {
    return extractor.usesBulk(query, rows);
  }

  void limitJobsTo(Duration longest) {
    extractor.limitJobsTo(longest);
  }

  long callsLeft() {
    return extractor.callsLeft();
  }

  void load(Read.DirectLoad load, long expectedRows, RowSink sink) {
    long remaining =
        expectedRows == Probe.TOO_MANY_TO_COUNT
            ? expectedRows
            : Math.max(0, expectedRows - load.from().rows());
    try (Progress.Task task = track(load.query().name(), "", remaining)) {
      CountingSink rows = new CountingSink(sink, task);
      extractor.readResumably(load.query(), expectedRows, load.from().cursor(), rows);
      // A resumed load rightly lacks the rows that were made during its pause.
      if (load.from().cursor().isEmpty()) {
        noteIfShort(load.query(), expectedRows, rows.rows());
      }
    }
  }

  Progress.Task track(String object, String what, long expectedRows) {
    return progress.start(
        object, what, expectedRows == Probe.TOO_MANY_TO_COUNT ? -1 : expectedRows);
  }

  /** False, with only some rows delivered, if the queries have more than {@code most}. */
  boolean readAtMost(long most, List<Query> queries, RowSink sink) {
    return extractor.readAtMost(most, queries, sink);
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

  void readByIds(Query query, List<String> ids, RowSink sink) {
    try (Progress.Task task = track(query.name(), " (by Id)", ids.size())) {
      extractor.readIds(query, ids, new CountingSink(sink, task));
    }
  }

  void readByParentIds(Query query, FieldDescription lookup, List<String> parentIds, RowSink sink) {
    try (Progress.Task task = track(query.name(), " (by parent)", Probe.TOO_MANY_TO_COUNT)) {
      extractor.readChildren(query, lookup, parentIds, new CountingSink(sink, task));
    }
  }

  Bodies bodies() {
    return extractor.bodies();
  }

  /** For Ids that only the table has, which Salesforce may not take for Ids at all. */
  void readByUncheckedIds(Query query, List<String> ids, RowSink sink) {
    try (Progress.Task task = track(query.name(), " (by Id)", ids.size())) {
      extractor.readUncheckedIds(query, ids, new CountingSink(sink, task));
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
            : readDeleteLog(plan.facts().object().name(), read.since(), runStart, action);
    return coverage.hasGapSince(read.lastReconcile());
  }

  /**
   * Stages every Id that the delete log lists since then, if the object has one. That includes the
   * rows deleted during this run.
   */
  void stageDeleteLog(StagedRows into, ReplicatedObject object, Instant since) {
    if (object.describe().hasDeleteLog()) {
      readDeleteLog(object.name(), since, now(), into::add);
    }
  }

  /** The same for a parent, up to the start of the run. */
  void stageDeleteLogOfParent(StagedRows into, String parent, Instant since) {
    readDeleteLog(parent, since, runStart, into::add);
  }

  private DeleteLogCoverage readDeleteLog(
      String object, Instant since, Instant until, Consumer<List<String>> action) {
    IdBatcher batcher = new IdBatcher(Extractor.IDS_PER_QUERY, action);
    DeleteLogCoverage coverage = extractor.deleteLogs(until).read(object, since, batcher::add);
    batcher.flush();
    return coverage;
  }
}
