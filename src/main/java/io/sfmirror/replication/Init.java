package io.sfmirror.replication;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Checkpoints;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.OwnTables;
import io.sfmirror.database.Rejects;
import io.sfmirror.database.TargetTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Creates the empty tables. Everything is checked before the first one is touched. */
public final class Init {
  /** What to do about a table that exists. */
  public enum Existing {
    REFUSE,
    KEEP,
    DROP
  }

  /**
   * One object's table.
   *
   * @param action created, recreated or exists
   * @param statements the DDL
   */
  public record Result(Outcome outcome, String action, int columns, List<String> statements)
      implements Report {}

  private final Run run;
  private final Existing existing;

  private Init(Run run, Existing existing) {
    this.run = run;
    this.existing = existing;
  }

  public static List<Result> run(Mirror mirror, Choice choice, Existing existing, boolean dryRun) {
    Run run = new Run(mirror);
    run.requireSameOrg(null);
    Init init = new Init(run.choose(choice, item -> true), existing);
    List<Result> planned = init.plan();
    return run.complete(
        dryRun ? planned : init.create(planned),
        outcome -> new Result(outcome, "none", 0, List.of()));
  }

  private List<Result> plan() {
    try (DatabaseSession session = run.mirror().database().session()) {
      Map<Boolean, List<Mapping>> byPresence =
          run.mappings().stream()
              .collect(
                  Collectors.partitioningBy(
                      mapping -> new TargetTable(session, mapping.table()).exists()));
      List<Mapping> present = byPresence.getOrDefault(true, List.of());
      if (existing == Existing.REFUSE && !present.isEmpty()) {
        throw Failure.usage(
            "Already in the database: "
                + present.stream().map(mapping -> mapping.table().name()).collect(joining(", "))
                + ". Nothing was changed. Use --if-not-exists to create only the missing tables, or"
                + " --drop to recreate them.");
      }
      run.sample(
          existing == Existing.DROP ? run.mappings() : byPresence.getOrDefault(false, List.of()));
      run.requireNoProblems();
      List<String> first = new ArrayList<>(OwnTables.schemaStatements(session));
      List<Result> results = new ArrayList<>();
      for (Mapping mapping : run.mappings()) {
        results.add(plan(mapping, new TargetTable(session, mapping.table()), first));
        first = new ArrayList<>();
      }
      return results;
    }
  }

  private Result plan(Mapping mapping, TargetTable table, List<String> statements) {
    int columns = mapping.table().fields().size();
    if (table.exists() && existing == Existing.KEEP) {
      return new Result(run.success(mapping, ExitCode.OK, List.of()), "exists", columns, List.of());
    }
    table.requireFreeWorkName();
    if (table.exists()) {
      statements.addAll(table.dropStatements());
    }
    statements.addAll(table.designAfresh().statements());
    List<String> warnings =
        mapping.leftOut().isEmpty()
            ? List.of()
            : List.of(
                "Left out, as base64 fields are not replicated: "
                    + String.join(", ", mapping.leftOut())
                    + ".");
    return new Result(
        run.success(mapping, ExitCode.OK, warnings),
        table.exists() ? "recreated" : "created",
        columns,
        statements);
  }

  private List<Result> create(List<Result> planned) {
    Database database = run.mirror().writableDatabase();
    try (DatabaseSession session = database.session()) {
      OwnTables.ensure(session);
    }
    List<Mapping> mappings = run.mappings();
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < planned.size(); i++) {
      Result result = planned.get(i);
      try (DatabaseSession session = database.session()) {
        if (!result.statements().isEmpty()) {
          create(session, mappings.get(i));
        }
        results.add(result);
      } catch (Failure e) {
        results.add(new Result(run.failure(mappings.get(i), List.of(), e), "none", 0, List.of()));
      }
    }
    return results;
  }

  private void create(DatabaseSession session, Mapping mapping) {
    String name = mapping.table().name();
    Attempt.lock(session, name);
    TargetTable table = new TargetTable(session, mapping.table());
    if (table.exists() && existing != Existing.DROP) {
      // Another run has created it in the meantime.
      return;
    }
    // First, so that an old checkpoint can never vouch for a new table.
    new Checkpoints(session).save(name, Checkpoint.fresh(mapping.name(), Map.of()));
    new Rejects(session, name).forgetUnseen();
    if (table.exists()) {
      table.drop();
    }
    table.apply(table.design(false));
    new Checkpoints(session)
        .save(name, Checkpoint.fresh(mapping.name(), Drift.signatures(mapping)));
  }
}
