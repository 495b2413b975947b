package io.sfmirror.sync;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.DeleteContext;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.IdList;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.load.WorkTable.Content;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.ChangeSet.Deletes;
import io.sfmirror.database.merge.ChangeSet.Reason;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.DeleteLimits;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Hashes;
import io.sfmirror.text.Plural;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Deals with the rows that a pass has not found in Salesforce, once it has been through the whole
 * table. Days may have gone by, so each is asked for once more. One that is back is read whole, as
 * it may have missed a back-fill. The others are deleted, unless they are too many.
 */
final class AbsentRows {
  /**
   * One of the guard's two limits.
   *
   * @param explaining the query that returns the rows which do not count against the limit
   * @param tooMany whether the limit is exceeded
   * @param problem the hold for these rows
   */
  private record Limit(Query explaining, TooMany tooMany, Function<Extent, Problem> problem) {}

  private interface TooMany {
    boolean test(long unacceptedRows, long acceptedRows);
  }

  private final ReplicatedObject object;
  private final LockedTable table;
  private final Source source;
  private final UpkeepCommits commits;
  private final Problems problems;
  private final DeleteLimits limits;
  private final IdList list;
  private final IdSet stillInTable;

  AbsentRows(UpkeepCommits commits) {
    this.object = commits.object();
    this.table = commits.table();
    this.source = commits.source();
    this.commits = commits;
    this.problems = commits.problems();
    this.limits = commits.limits();
    this.list = table.absentList();
    this.stillInTable = list.ids().in(table.liveRows());
  }

  /**
   * Whether rows that the pass did find have since vanished in numbers. If the user loses access
   * when a pass is nearly through, only its last ranges are absent, and those alone would pass the
   * guard.
   */
  boolean moreHaveVanishedSince() {
    long total = table.liveRows().count();
    long absent = stillInTable.count();
    boolean allowsLossOfEveryRow = !limits.tooManyVanished(total, total);
    if (!object.settings().deletes().appliesDeletes()
        || limits.tooManyVanished(absent, total)
        || allowsLossOfEveryRow) {
      return false;
    }
    // The lowest Ids are those that were read longest ago.
    List<String> sample = table.liveRows().notIn(list.ids()).next(null, Extractor.IDS_PER_QUERY);
    // COUNT() takes one call, where reading the Ids may take many.
    long counted = source.countLive(object, sample);
    if (counted == Probe.NOT_COUNTED || counted == Probe.TOO_MANY_TO_COUNT) {
      sample = sample.subList(0, Math.min(sample.size(), source.budget().firstBatch()));
      counted = (long) sample.size() - source.lookUp(object.liveIds(), sample).gone().size();
    }
    long gone = sample.size() - counted;
    if (gone == 0) {
      return false;
    }
    // Below a tenth, the estimate may rest on a few ordinary deletes.
    long estimate = absent + (total - absent) * gone / sample.size();
    return estimate * 10 > total && limits.tooManyVanished(estimate, total);
  }

  /** Throws {@link OpenProblem} if the deletes are held. It stops early if changes are waiting. */
  void deleteOrReadAgain() {
    if (object.settings().deletes().appliesDeletes()
        && !(passesGuard() && commits.forEachBatch(stillInTable, this::readOrDelete))) {
      return;
    }
    commits.save(commits.pending().withAbsentRows(0).withFailure(null));
    list.clear();
    problems.close(ProblemKind.NEW_FILTER, ProblemKind.MASS_DELETE);
  }

  /** False if it stopped for waiting changes before it could tell. */
  private boolean passesGuard() {
    long total = table.liveRows().count();
    if (limits.guardsFilter() && !deleteExplainedOrHold(ofNewFilter(total))) {
      return false;
    }
    // The new filter is now approved, so from here on a row outside it is an ordinary delete. That
    // waits while rows are withheld, as some of them may be outside it too.
    Checkpoint checkpoint = commits.checkpoint();
    if (limits.context().filterChanged() && checkpoint.upkeep().shortRead() == null) {
      commits.save(
          checkpoint.with(
              checkpoint
                  .tableState()
                  .withDeletes(new DeleteContext(false, 0, limits.context().logHasGap()))));
      problems.close(ProblemKind.NEW_FILTER);
    }
    return deleteExplainedOrHold(ofVanishing(total));
  }

  private Limit ofNewFilter(long total) {
    return new Limit(
        object.matching(object.withId(List.of())),
        (rows, accepted) -> limits.tooManyFiltered(rows, total),
        rows ->
            Problem.of(
                    ProblemKind.NEW_FILTER,
                    rows,
                    "The new 'where' leaves out %s of the %s that the table had, so they were kept. If that is a mistake, correct the filter. If they are meant to go, run: %s"
                        .formatted(
                            number(rows),
                            Plural.of(limits.rowsBeforeFilter(total), "row"),
                            ProblemKind.NEW_FILTER.acceptCommand(object.name())))
                .causedBy(Hashes.hex(String.valueOf(object.settings().where()))));
  }

  private Limit ofVanishing(long total) {
    return new Limit(
        object.allIds(),
        (rows, accepted) -> limits.tooManyVanished(rows, total - accepted),
        rows ->
            Problem.of(
                ProblemKind.MASS_DELETE,
                rows,
                "%s of %s have vanished from Salesforce with no record of their deletion. The user may have lost permission to see them, so they were kept. Restore the user's access (View All Data) and run sync --reconcile. If this object's rows expire by themselves, set 'massDelete: allow' for it. If they are really gone, run sync --allow-mass-delete, or: %s"
                    .formatted(
                        number(rows),
                        Plural.of(total, "row"),
                        ProblemKind.MASS_DELETE.acceptCommand(object.name()))));
  }

  private static String number(Extent rows) {
    return String.format(Locale.ROOT, "%,d", rows.size());
  }

  /**
   * If the absent rows are many, handles those whose absence has an explanation, and throws if too
   * many have none. Rows that have joined the list since it was accepted are judged by themselves.
   * Returns false if it stopped for waiting changes.
   */
  private boolean deleteExplainedOrHold(Limit limit) {
    Problem atStart = holdFor(limit);
    if (!isOverLimit(limit, atStart)) {
      return true;
    }
    long accepted = atStart.extent().size() - atStart.unaccepted();
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      WorkTable logged = stage.idTable(Content.EXPLAINED_IDS);
      source.stageDeleteLog(logged, object, Instant.EPOCH);
      AtomicLong unexplained = new AtomicLong();
      boolean sawAll =
          commits.forEachBatch(
              stillInTable,
              ids -> {
                List<String> explained = explained(ids, logged.checkedIds(), limit.explaining);
                readOrDelete(explained);
                // Asking for the rest would only spend calls.
                if (limit.tooMany.test(
                    unexplained.addAndGet(ids.size() - explained.size()) - accepted, accepted)) {
                  throw new OpenProblem(problems.raise(holdFor(limit)));
                }
              });
      if (sawAll && isOverLimit(limit, holdFor(limit))) {
        throw new OpenProblem(problems.raise(holdFor(limit)));
      }
      return sawAll;
    }
  }

  private Problem holdFor(Limit limit) {
    return problems.asStored(
        limit.problem.apply(
            new Extent(stillInTable.count(), stillInTable.next(null, Extent.MOST_ITEMS))));
  }

  private static boolean isOverLimit(Limit limit, Problem hold) {
    return limit.tooMany.test(hold.unaccepted(), hold.extent().size() - hold.unaccepted());
  }

  /**
   * Those that are in the delete log, are marked as deleted by the tool that had the table before,
   * or are returned by the query.
   */
  private List<String> explained(List<String> ids, IdSet inDeleteLog, Query query) {
    Set<String> known = new HashSet<>(inDeleteLog.among(ids).first(ids.size()));
    known.addAll(table.markedAsDeleted().among(ids).first(ids.size()));
    known.addAll(
        source.findIfAllowed(query, ids.stream().filter(id -> !known.contains(id)).toList()));
    return ids.stream().filter(known::contains).toList();
  }

  private void readOrDelete(List<String> ids) {
    if (ids.isEmpty()) {
      return;
    }
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      WholeRows whole = new WholeRows(object, stage, source);
      Query query = object.matching(object.fields());
      long withheld = source.lookUp(query, ids, whole.staged()).withheld();
      IdSet lacking = whole.lacking(table.liveRows().among(ids));
      Upkeep pending =
          commits
              .pending()
              .withAbsentRows(Math.max(0, commits.pending().absentRows() - ids.size()));
      if (withheld > 0) {
        new WithheldRows(commits).add(List.of(lacking), withheld);
        pending =
            pending.withShortRead(
                requireNonNullElse(pending.shortRead(), new Upkeep.ShortRead(Set.of(), withheld)));
      }
      List<Deletes> gone =
          withheld > 0 ? List.of() : List.of(new Deletes(Reason.ABSENT, lacking, Instant.now()));
      commits.commit(
          commits.spareKeptRows(
              new ChangeSet(
                  whole.staged(),
                  null,
                  gone,
                  commits.keepNewerUpTo(),
                  /* retriedRejects= */ false)),
          stage,
          commits.checkpoint().with(pending));
    }
    list.remove(ids);
  }
}
