package io.sfmirror.command;

import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.Times;
import io.sfmirror.database.Target;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.KnownObjects;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.ObjectChecks;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Preflight.Tables;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.Finding;
import io.sfmirror.report.Finding.Level;
import io.sfmirror.report.Note;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.FeatureReports;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.ProblemReview;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tries out a config, and reports every problem rather than the first. */
public final class Check {

  /** The estimate is null if the objects could not be looked at. */
  public record Result(List<Finding> findings, @Nullable ApiEstimate estimate) {}

  private final Config config;
  private final ObjectRunner runner;
  private final Salesforce salesforce;
  private final Target target;
  private final List<Finding> findings = new ArrayList<>();
  private @Nullable ApiEstimate estimate;

  public Check(ObjectRunner runner) {
    this.config = runner.config();
    this.runner = runner;
    this.salesforce = runner.salesforce();
    this.target = runner.target();
  }

  /** Sections of the config that have problems of their own are not tried. */
  public Result run(ConfigReader.Draft draft, ObjectFilter filter, Duration interval) {
    boolean databaseWorks =
        draft.targetValid() && passes("database", () -> findings.addAll(ofDatabase(target)));
    if (draft.salesforceValid()
        && passes("salesforce", () -> findings.addAll(ofLogin(salesforce)))
        && draft.featuresValid()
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
      fail(area, e);
      return false;
    }
  }

  private void fail(String area, Failure why) {
    findings.add(Finding.problem(area, why.code(), why.getMessage()));
  }

  private void note(String area, Level level, String message) {
    findings.add(Finding.note(area, level, message));
  }

  private void warn(String aboutObjects) {
    note("objects", Level.WARNING, aboutObjects);
  }

  /** Throws if the database cannot be used. */
  public static List<Finding> ofDatabase(Target target) {
    Finding privileges =
        switch (target.testPrivileges()) {
          case READY ->
              Finding.note(
                  "database",
                  Level.OK,
                  "Connected; the user can lock, create, load, alter and drop tables.");
          case FILE_MISSING ->
              Finding.note(
                  "database",
                  Level.OK,
                  "The database file does not exist yet; sfmirror creates it.");
          case SCHEMA_MISSING ->
              Finding.note(
                  "database",
                  Level.WARNING,
                  "Connected, but the schema does not exist yet. sfmirror creates it; run check"
                      + " again then, to test the privileges in it.");
        };
    return target
        .knownFault()
        .map(fault -> List.of(privileges, Finding.note("database", Level.WARNING, fault)))
        .orElse(List.of(privileges));
  }

  /** Throws if the login fails. */
  public static List<Finding> ofLogin(Salesforce salesforce) {
    Finding loggedIn =
        Finding.note(
            "salesforce", Level.OK, "Logged in to org " + salesforce.caller().orgId() + ".");
    Optional<Boolean> seesAll = salesforce.hasPermission("ViewAllData");
    if (seesAll.orElse(false)) {
      return List.of(loggedIn);
    }
    String doubt =
        seesAll.isPresent()
            ? "The user lacks View All Data."
            : "The org does not say whether the user has View All Data.";
    return List.of(
        loggedIn,
        Finding.note(
            "salesforce",
            Level.WARNING,
            doubt
                + " Without it, rows that are not shared with the user are silently left out. Grant"
                + " it in a permission set."));
  }

  private void checkObjects(ObjectFilter filter, Duration interval, boolean databaseWorks) {
    Preflight preflight =
        new Preflight(config, salesforce, databaseWorks ? target : null, runner.features());
    Workload workload =
        preflight.examine(
            new Preflight.Request(filter, Tables.TEST_ALL),
            wrongOrg -> fail("salesforce", wrongOrg));
    workload
        .mistakes()
        .forEach(mistake -> findings.add(Finding.problem("objects", Code.USAGE, mistake)));
    workload.warnings().forEach(this::warn);
    for (ReplicatedObject object : workload.objects()) {
      if (workload.checkpoints().hasSynced(object.table().name())) {
        object.unknownFields().forEach(field -> warn(ObjectChecks.lacks(object, field)));
      }
    }

    workload.objects().forEach(this::warnOfTypesAndCost);
    checkEncryptedFields(workload.objects());
    checkProfiles(workload.objects());
    List<Outcome> ruledOut = runner.ruledOut(workload);
    for (Note note : Note.allOf(ruledOut)) {
      if (note.code() != null) {
        findings.add(new Finding("objects", Level.PROBLEM, note.text(), note.code(), true));
      }
    }
    long skipped = ruledOut.stream().filter(outcome -> outcome.status() == Status.SKIPPED).count();
    note(
        "objects",
        Level.OK,
        workload.objects().size()
            + " can be replicated"
            + (skipped == 0
                ? "."
                : "; " + skipped + " will be skipped ('sfmirror objects' says why)."));
    ruledOut.forEach(outcome -> warnOfHiddenObject(workload, outcome));
    TableCheck tables = new TableCheck(runner, workload);
    if (databaseWorks) {
      findings.addAll(tables.run());
    }
    FilterCheck.warnings(workload, tables.liveRows()).forEach(this::warn);
    Workload withParents = preflight.withParents(workload);

    Map<String, Long> rowCounts = salesforce.recordCounts();
    workload.objects().forEach(this::warnOfReadByParents);
    FeatureReports.CheckContext context =
        new FeatureReports.CheckContext(
            config,
            salesforce,
            databaseWorks ? target : null,
            withParents,
            runner.features(),
            rowCounts,
            interval);
    runner.features().forEach(feature -> findings.addAll(feature.check(context)));
    checkApiCalls(withParents.objects(), rowCounts, interval);
    nameOpenProblems(workload);
  }

  private void warnOfHiddenObject(Workload workload, Outcome outcome) {
    if (Problem.find(ProblemKind.HIDDEN_OBJECT, workload.checkpoints().problemsOf(outcome.table()))
        .isEmpty()) {
      ProblemReview.hiddenObject(workload, outcome)
          .ifPresent(problem -> warn(outcome.name() + ": " + TableCheck.foreseen(problem)));
    }
  }

  private void nameOpenProblems(Workload workload) {
    for (ConfiguredObject object : workload.selected()) {
      for (Problem problem : workload.checkpoints().openProblemsOf(object)) {
        // The check of the files' folder may have come to the same result.
        findings.removeIf(finding -> finding.message().equals(problem.message()));
        findings.add(
            Finding.problem("problems", Code.OPEN_PROBLEM, object.name() + ": " + problem));
      }
    }
  }

  private void warnOfTypesAndCost(ReplicatedObject object) {
    object.unknownTypesAmong(object.fields()).forEach(this::warn);
    String cost = KnownObjects.extraCost(object.name());
    if (cost != null) {
      warn(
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
                        .filter(FieldDescription::isEncrypted)
                        .map(field -> object.name() + "." + field.name()))
            .toList();
    if (!encrypted.isEmpty() && !salesforce.hasPermission("ViewEncryptedData").orElse(false)) {
      warn(
          "The user does not seem to have View Encrypted Data, so masks such as ****1234 are copied"
              + " as the values of "
              + String.join(", ", encrypted)
              + ", which is a problem of the kind masked-field. Grant it, or list them in"
              + " excludeFields.");
    }
  }

  private void checkProfiles(List<ReplicatedObject> objects) {
    if (objects.stream().anyMatch(object -> object.name().equals("Profile"))
        && !salesforce.hasPermission("ViewAllProfiles").orElse(false)) {
      warn(
          "The user does not seem to have View All Profiles. Without it, Salesforce may silently"
              + " leave every row but the user's own out of Profile, even with View All Data. Grant"
              + " it in a permission set.");
    }
  }

  private void checkApiCalls(
      List<ReplicatedObject> objects, Map<String, Long> rowCounts, Duration interval) {
    estimate =
        ApiEstimate.of(
            runner.features(), objects, rowCounts, interval, config.salesforce().connections());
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
    if (estimate.deepReconcile() > 0) {
      note(
          "api",
          Level.OK,
          "Of those calls, about %s a day compare every value of every row once in deepReconcile."
              .formatted(estimate.deepReconcile()));
    }
  }

  private void warnOfReadByParents(ReplicatedObject object) {
    if (object.parentFilter() != null) {
      warn(
          "%s demands a filter, so every sync reads all of it, by the Ids of every %s. To spend fewer API calls, sync it less often."
              .formatted(object.name(), object.parentFilter().parent()));
    }
  }
}
