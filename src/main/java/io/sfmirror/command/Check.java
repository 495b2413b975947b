package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.command.Preflight.Tables;
import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.KnownObjects;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.SchemaAligner;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Tries out a config, and reports every problem rather than the first. */
public final class Check {
  /** How much a finding matters. */
  public enum Level {
    OK,
    WARNING,
    PROBLEM
  }

  /**
   * One line of the report.
   *
   * @param problem null unless the level is PROBLEM
   * @param ofOneObject whether a sync would go on with the other objects
   */
  public record Finding(
      String area, Level level, String message, @Nullable Code problem, boolean ofOneObject) {
    public static Finding note(String area, Level level, String message) {
      return new Finding(area, level, message, null, false);
    }

    public static Finding problem(String area, Code code, String message) {
      return new Finding(area, Level.PROBLEM, message, code, false);
    }
  }

  /** The estimate is null if the objects could not be looked at. */
  public record Result(List<Finding> findings, @Nullable ApiEstimate estimate) {}

  private final Config config;
  private final ObjectRunner runner;
  private final Salesforce salesforce;
  private final Target target;
  private final List<Finding> findings = new ArrayList<>();
  private @Nullable ApiEstimate estimate;

  public Check(Config config, ObjectRunner runner, Salesforce salesforce, Target target) {
    this.config = config;
    this.runner = runner;
    this.salesforce = salesforce;
    this.target = target;
  }

  /** Sections of the config that have problems of their own are not tried. */
  public Result run(ConfigReader.Draft draft, ObjectFilter filter, Duration interval) {
    boolean databaseWorks = draft.targetValid() && passes("database", this::checkDatabase);
    if (draft.salesforceValid()
        && passes("salesforce", this::checkLogin)
        && !config.objects().isEmpty()) {
      passes("objects", () -> checkObjects(filter, interval, databaseWorks));
    }
    return new Result(findings, estimate);
  }

  private boolean passes(String area, Runnable check) {
    try {
      check.run();
      return true;
    } catch (Failure e) {
      findings.add(Finding.problem(area, e.code(), e.getMessage()));
      return false;
    }
  }

  private void note(String area, Level level, String message) {
    findings.add(Finding.note(area, level, message));
  }

  private void checkDatabase() {
    switch (target.testPrivileges()) {
      case READY ->
          note(
              "database",
              Level.OK,
              "Connected; the user can lock, create, load, alter and drop tables.");
      case FILE_MISSING ->
          note("database", Level.OK, "The database file does not exist yet; init creates it.");
      case SCHEMA_MISSING ->
          note(
              "database",
              Level.WARNING,
              "Connected, but the schema does not exist yet. init creates it, if the user may.");
    }
  }

  private void checkLogin() {
    String org = salesforce.caller().orgId();
    Optional<Boolean> seesAll = salesforce.hasPermission("ViewAllData");
    note("salesforce", Level.OK, "Logged in to org " + org + ".");
    if (!seesAll.orElse(false)) {
      note(
          "salesforce",
          Level.WARNING,
          (seesAll.isPresent()
                  ? "The user lacks View All Data."
                  : "The org does not say whether the user has View All Data.")
              + " Without it, rows that are not shared with the user are silently left out. Grant"
              + " it in a permission set.");
    }
  }

  private void checkObjects(ObjectFilter filter, Duration interval, boolean databaseWorks) {
    Preflight preflight = new Preflight(config, salesforce, databaseWorks ? target : null);
    Workload workload =
        preflight.examine(
            new Preflight.Request(filter, Tables.TEST_ALL),
            wrongOrg ->
                findings.add(
                    Finding.problem("salesforce", wrongOrg.code(), wrongOrg.getMessage())));
    workload
        .mistakes()
        .forEach(mistake -> findings.add(Finding.problem("objects", Code.USAGE, mistake)));
    workload.warnings().forEach(warning -> note("objects", Level.WARNING, warning));
    workload.objects().stream()
        .filter(object -> workload.checkpoints().hasSynced(object.table().name()))
        .forEach(
            object ->
                object
                    .unknownFields()
                    .forEach(
                        field -> note("objects", Level.WARNING, Screening.lacks(object, field))));

    workload.objects().forEach(this::warnOfOddities);
    checkEncryptedFields(workload.objects());
    List<Outcome> ruledOut = runner.ruledOut(workload);
    ruledOut.forEach(this::addAnyProblem);
    long skipped = ruledOut.stream().filter(outcome -> outcome.status() == Status.SKIPPED).count();
    note(
        "objects",
        Level.OK,
        workload.objects().size()
            + " can be replicated"
            + (skipped == 0
                ? "."
                : "; " + skipped + " will be skipped ('sfmirror objects' says why)."));
    if (databaseWorks) {
      checkTables(workload);
    }
    checkApiCalls(
        preflight.withFormulaInputs(workload, /* usesStoredDescribes= */ false).objects(),
        interval);
  }

  private void warnOfOddities(ReplicatedObject object) {
    object
        .unknownTypesAmong(object.fields())
        .forEach(warning -> note("objects", Level.WARNING, warning));
    String cost = KnownObjects.extraCost(object.name());
    if (cost != null) {
      note(
          "objects",
          Level.WARNING,
          "%s is costly to replicate: %s. List it in excludeObjects, or set a long 'every' for it."
              .formatted(object.name(), cost));
    }
  }

  private void checkEncryptedFields(List<ReplicatedObject> objects) {
    List<String> encrypted =
        objects.stream()
            .flatMap(
                object ->
                    object.fields().stream()
                        .filter(field -> field.type().equals("encryptedstring"))
                        .map(field -> object.name() + "." + field.name()))
            .toList();
    if (!encrypted.isEmpty() && !salesforce.hasPermission("ViewEncryptedData").orElse(false)) {
      note(
          "objects",
          Level.WARNING,
          "The user does not seem to have View Encrypted Data, so masks such as ****1234 are copied"
              + " as the values of "
              + String.join(", ", encrypted)
              + ". Grant it and run sync --full, or list them in excludeFields.");
    }
  }

  private void addAnyProblem(Outcome outcome) {
    if (outcome.problem() != null) {
      findings.add(
          new Finding(
              "objects", Level.PROBLEM, requireNonNull(outcome.error()), outcome.problem(), true));
    }
  }

  private void checkTables(Workload workload) {
    List<String> missing = new ArrayList<>();
    Set<String> foreignKeys = new TreeSet<>();
    for (ReplicatedObject object : workload.objects()) {
      Outcome outcome =
          runner.run(
              workload,
              object,
              (approach, source, tally) -> {
                try (Inspector inspector = target.inspect()) {
                  ReadOnlyTable table = inspector.table(object.table());
                  table.requireFreeWorkName();
                  if (table.exists()) {
                    new SchemaAligner(object, tally::warn)
                        .prepare(table, workload.checkpoint(object));
                    table.requireUniqueIds();
                    // This throws if the user may not read the table.
                    table.isEmpty();
                    foreignKeys.addAll(table.foreignKeys());
                  } else {
                    missing.add(object.table().name());
                  }
                }
                return tally.completed(null);
              },
              (tally, failed) -> failed);
      if (outcome.problem() != null) {
        findings.add(Finding.problem("tables", outcome.problem(), requireNonNull(outcome.error())));
      }
    }
    foreignKeys.forEach(
        key ->
            note(
                "tables",
                Level.WARNING,
                "The foreign key "
                    + key
                    + " can stop syncs for good, or delete rows that Salesforce still has, as each"
                    + " table commits on its own. Drop it; an index serves joins as well."));
    if (!missing.isEmpty()) {
      note(
          "tables",
          Level.WARNING,
          missing.size()
              + " do not exist yet, such as "
              + missing.get(0)
              + ". Create them with: sfmirror init --if-not-exists");
    }
  }

  private void checkApiCalls(List<ReplicatedObject> objects, Duration interval) {
    estimate = ApiEstimate.of(objects, salesforce.recordCounts(), interval);
    long limit = salesforce.usage().limit();
    boolean tooMany =
        limit > 0 && estimate.busy() > limit - config.salesforce().apiReserve().calls(limit);
    note(
        "api",
        tooMany ? Level.WARNING : Level.OK,
        "A sync every %s takes about %s API calls a day when nothing changes, and %s when every object changes every time. The org allows %s.%s"
            .formatted(
                Times.format(interval),
                estimate.idle(),
                estimate.busy(),
                limit,
                tooMany
                    ? " Sync less often, or set 'every' for objects that seldom change, to a"
                        + " duration or to auto."
                    : ""));
  }
}
