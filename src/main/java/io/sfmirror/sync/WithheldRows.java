package io.sfmirror.sync;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.IdList;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.UpkeepPlanner;
import io.sfmirror.plan.WatermarkRule;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.Problem.Extent;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.text.Plural;
import java.util.List;
import java.util.stream.Stream;

/**
 * Deals with the rows that Salesforce counts and does not deliver. Those whose Ids are known wait
 * on a list, and are asked for by Id. The others show only as a number, so it takes another listing
 * of all Ids to find them.
 */
public final class WithheldRows {
  // Telling deleted rows from withheld ones takes a call for each count.
  private static final int MOST_COUNTS_PER_BATCH = 100;

  private final ReplicatedObject object;
  private final LockedTable table;
  private final UpkeepCommits commits;
  private final Problems problems;
  private final Source source;
  private final IdList list;
  private int countsLeft;

  public WithheldRows(UpkeepCommits commits) {
    this.object = commits.object();
    this.table = commits.table();
    this.commits = commits;
    this.problems = commits.problems();
    this.source = commits.source();
    this.list = table.withheldList();
  }

  /**
   * The problem for these rows. It keeps the cause of any that is stored, which says from when
   * changes have to be read again.
   */
  public static Problem problem(String object, Extent rows, String remedy, Problems problems) {
    return Problem.of(
            ProblemKind.SHORT_READ,
            rows,
            "Salesforce counts %s that it does not deliver, so the table may lack them or have them outdated. %s If this lasts, ask Salesforce Support which rows it withholds."
                    .formatted(Plural.of(rows.size(), "row"), remedy)
                + Problems.orAccept(ProblemKind.SHORT_READ, object))
        .causedBy(problems.find(ProblemKind.SHORT_READ).map(Problem::cause).orElse(""));
  }

  /** The same, for rows that upkeep asks for. */
  public static Problem problem(String object, Extent rows, Problems problems) {
    return problem(object, rows, "Later runs ask for them again, with growing waits.", problems);
  }

  /**
   * For a read that was short by this many rows. They are among those of the sets, unless the table
   * has never had them.
   */
  void add(List<IdSet> suspects, long withheld) {
    suspects.forEach(list::add);
    if (!problems.has(ProblemKind.SHORT_READ)) {
      problems.raise(problem(object.name(), new Extent(withheld, List.of()), problems));
    }
  }

  /**
   * Asks for the listed rows, and ends the short read if none is left or it is accepted. False if
   * it stopped for waiting changes.
   */
  boolean askAgain() {
    if (!commits.forEachBatch(list.ids(), this::askFor)) {
      return false;
    }
    long listed = list.ids().count();
    long rows = listed + unlisted(listed);
    if (rows > 0) {
      problems.raise(
          problem(
              object.name(), new Extent(rows, list.ids().next(null, Extent.MOST_ITEMS)), problems));
    }
    if (rows == 0 || problems.isAccepted(ProblemKind.SHORT_READ)) {
      commits.save(UpkeepPlanner.afterShortRead(object, commits.checkpoint()));
    }
    if (rows == 0) {
      list.clear();
      problems.closeIf(ProblemKind.SHORT_READ, problem -> problem.cause().isEmpty());
    }
    return true;
  }

  /** How many withheld rows the table should have, and whose Ids are not known. */
  private long unlisted(long listed) {
    Upkeep.ShortRead shortRead = commits.pending().shortRead();
    return shortRead != null && WatermarkRule.wantsEveryRow(object.settings())
        ? Math.max(0, shortRead.rows() - listed)
        : 0;
  }

  /** What is pending for the next try. */
  Upkeep forNextTry() {
    boolean needsListing =
        commits.pending().shortRead() != null && unlisted(list.ids().count()) > 0;
    return needsListing
        ? UpkeepPlanner.withSearchForWithheldRows(object, commits.pending())
        : commits.pending();
  }

  private void askFor(List<String> ids) {
    Source.Found came;
    List<String> gone;
    try (Stage stage = table.openStage(Stage.Use.UPKEEP)) {
      WorkTable whole = new WholeRows(object, stage, source).staged();
      came = source.lookUp(object.liveRows(object.fields()), ids, whole);
      countsLeft = MOST_COUNTS_PER_BATCH;
      gone =
          came.withheld() >= came.lacking().size()
              ? List.of()
              : uncounted(came.lacking(), came.withheld() == 0);
      Upkeep pending = commits.pending();
      if (!gone.isEmpty() && object.settings().deletes().appliesDeletes()) {
        table.absentList().add(table.liveRows().among(gone));
        pending = pending.withAbsentRows(table.absentList().ids().count());
      }
      Upkeep.ShortRead before = requireNonNull(pending.shortRead());
      Upkeep.ShortRead left =
          new Upkeep.ShortRead(before.unfinished(), Math.max(0, before.rows() - came.ids().size()));
      commits.commit(
          new ChangeSet(
              whole, null, List.of(), commits.keepNewerUpTo(), /* retriedRejects= */ false),
          stage,
          commits.checkpoint().with(pending.withShortRead(left)));
    }
    list.remove(Stream.concat(came.ids().stream(), gone.stream()).toList());
  }

  /**
   * Those of the Ids that COUNT() does not have either, found by halving. Those rows are gone, and
   * not withheld.
   */
  private List<String> uncounted(List<String> ids, boolean wasReadComplete) {
    if (countsLeft-- <= 0) {
      return List.of();
    }
    long count = source.countLive(object, ids);
    if (count == 0 || (count == Probe.NOT_COUNTED && wasReadComplete)) {
      return ids;
    }
    if (count == Probe.NOT_COUNTED || count >= ids.size()) {
      return List.of();
    }
    return Batches.of(ids, (ids.size() + 1) / 2).stream()
        .flatMap(half -> uncounted(half, wasReadComplete).stream())
        .toList();
  }
}
