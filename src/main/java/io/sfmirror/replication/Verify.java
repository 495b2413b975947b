package io.sfmirror.replication;

import io.sfmirror.database.DatabaseException;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.OwnTables;
import io.sfmirror.database.TargetTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.threads.Workers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** Compares tables with Salesforce, and on request mends them. */
public final class Verify {
  /**
   * One object's differences.
   *
   * @param pending rows that have changed since the last sync, and are not counted as differences
   * @param samples some Ids for each of missing, extra and different
   * @param fields the columns in which rows differ
   */
  public record Result(
      Outcome outcome,
      long missing,
      long extra,
      long different,
      long pending,
      Map<String, List<String>> samples,
      List<String> fields,
      boolean repaired)
      implements Report {

    static Result of(Outcome outcome) {
      return new Result(outcome, 0, 0, 0, 0, Map.of(), List.of(), false);
    }

    public long differences() {
      return missing + extra + different;
    }
  }

  private Verify() {}

  /** {@code repair} is null to only report. */
  public static List<Result> run(
      Mirror mirror, Choice choice, boolean deep, @Nullable SyncOptions repair) {
    Run run = new Run(mirror);
    run.requireSameOrg(null);
    run.choose(choice, item -> true);
    try (DatabaseSession session = mirror.database().session()) {
      List<Mapping> missing =
          run.mappings().stream()
              .filter(mapping -> !new TargetTable(session, mapping.table()).exists())
              .toList();
      run.sample(missing);
      run.requireNoProblems();
      if (!missing.containsAll(run.mappings())) {
        OwnTables.ensure(session);
      }
    }
    if (repair != null) {
      run.readCommitWatermark();
    }
    return run.complete(
        Workers.map(
            mirror.config().parallelism(),
            run.mappings(),
            mapping -> verify(run, mapping, deep, repair)),
        Result::of);
  }

  private static Result verify(
      Run run, Mapping mapping, boolean deep, @Nullable SyncOptions repair) {
    List<String> warnings = new CopyOnWriteArrayList<>();
    try {
      ObjectVerify.Findings findings =
          run.mirror()
              .config()
              .retries()
              .run(
                  mapping.name(),
                  failure ->
                      failure instanceof IncompleteRead
                          || (failure instanceof DatabaseException && failure.isTransient()),
                  () -> ObjectVerify.compare(run, mapping, deep, warnings));
      Result found = findings.result();
      return repair == null || found.differences() == 0
          ? found
          : repair(run, mapping, findings, repair);
    } catch (RuntimeException e) {
      return Result.of(run.failure(mapping, warnings, e));
    }
  }

  private static Result repair(
      Run run, Mapping mapping, ObjectVerify.Findings findings, SyncOptions repair) {
    Result found = findings.result();
    SyncOptions options = repair.with(SyncOptions.Flag.OVERWRITE_NEWER);
    if (findings.toFetch().size() < found.missing + found.different) {
      options = options.with(SyncOptions.Flag.FULL);
    } else if (found.extra > 0) {
      options = options.with(SyncOptions.Flag.RECONCILE);
    }
    Outcome outcome =
        new ObjectSync(run, mapping, options, null, findings.toFetch()).sync().outcome();
    return new Result(
        outcome,
        found.missing,
        found.extra,
        found.different,
        found.pending,
        found.samples,
        found.fields,
        outcome.code() == ExitCode.OK);
  }
}
