package io.sfmirror.replication;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Api;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Times;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.Privileges;
import io.sfmirror.database.TargetTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Status;
import io.sfmirror.salesforce.Salesforce;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tries out a config, and reports every problem rather than the first. */
public final class Check {
  private static final int SOAP_PAGE = 2000;
  private static final int BULK_PAGE = 25_000;
  private static final int BULK_JOB_CALLS = 10;

  /** How much a finding matters. */
  public enum Level {
    OK,
    WARNING,
    PROBLEM
  }

  /** One line of the report. */
  public record Finding(String area, Level level, ExitCode code, String message) {}

  /** API calls a day, if nothing changes and if every object changes in every run. */
  public record Estimate(long idle, long busy) {}

  private final Mirror mirror;
  private final List<Finding> findings = new ArrayList<>();
  private @Nullable Estimate estimate;

  public Check(Mirror mirror) {
    this.mirror = mirror;
  }

  public List<Finding> findings() {
    return findings;
  }

  public @Nullable Estimate estimate() {
    return estimate;
  }

  /** Sections of the config that have problems of their own are not tried. */
  public void run(ConfigReader.Draft draft, Choice choice, Duration interval) {
    boolean database = draft.targetValid() && passes("database", this::checkDatabase);
    if (draft.salesforceValid()
        && passes("salesforce", this::checkLogin)
        && !mirror.config().objects().isEmpty()) {
      passes(
          "objects",
          () ->
              checkObjects(
                  database ? new Run(mirror) : Run.withoutDatabase(mirror),
                  choice,
                  interval,
                  database));
    }
  }

  private boolean passes(String area, Runnable check) {
    try {
      check.run();
      return true;
    } catch (Failure e) {
      add(area, Level.PROBLEM, e.code(), e.getMessage());
      return false;
    }
  }

  private void add(String area, Level level, ExitCode code, String message) {
    findings.add(new Finding(area, level, code, mirror.secrets().redact(message)));
  }

  private void add(String area, Level level, String message) {
    add(area, level, ExitCode.OK, message);
  }

  private void checkDatabase() {
    Database database = mirror.database();
    try (DatabaseSession session = database.session()) {
      if (database.isStandIn()) {
        Privileges.requireWritableFolder(mirror.config().target());
        add("database", Level.OK, "The database file does not exist yet; init creates it.");
      } else if (Privileges.tryAll(session)) {
        add("database", Level.OK, "Connected; the user can create, load, alter and drop tables.");
      } else {
        add(
            "database",
            Level.WARNING,
            "Connected, but the schema does not exist yet. init creates it, if the user may.");
      }
    }
  }

  private void checkLogin() {
    Salesforce salesforce = mirror.salesforce();
    String org = salesforce.orgId();
    Optional<Boolean> seesAll = salesforce.seesAllData();
    add("salesforce", Level.OK, "Logged in to org " + org + ".");
    if (!seesAll.orElse(false)) {
      add(
          "salesforce",
          Level.WARNING,
          (seesAll.isPresent()
                  ? "The user lacks View All Data."
                  : "The org does not say whether the user has View All Data.")
              + " Without it, rows that are not shared with the user are silently left out. Grant"
              + " it in a permission set.");
    }
  }

  private void checkObjects(Run run, Choice choice, Duration interval, boolean database) {
    passes("salesforce", () -> run.requireSameOrg(null));
    run.describe(choice, item -> true);
    run.sample(run.mappings());
    run.problems().forEach(problem -> add("objects", Level.PROBLEM, ExitCode.USAGE, problem));
    run.likelyTypos().forEach(typo -> add("objects", Level.WARNING, typo));
    for (Mapping mapping : run.mappings()) {
      if (run.hasSynced(mapping.table().name())) {
        mapping
            .unknownFields()
            .forEach(field -> add("objects", Level.WARNING, mapping.lacks(field)));
      }
    }
    List<String> skipped = new ArrayList<>();
    for (Outcome outcome : run.ruledOut()) {
      if (outcome.status() == Status.SKIPPED) {
        skipped.add(outcome.name());
      } else {
        add("objects", Level.PROBLEM, outcome.code(), requireNonNull(outcome.error()));
      }
    }
    add(
        "objects",
        Level.OK,
        run.mappings().size()
            + " can be replicated"
            + (skipped.isEmpty()
                ? "."
                : "; " + skipped.size() + " will be skipped ('sfmirror objects' says why)."));
    if (database) {
      checkTables(run);
    }
    estimate(run.mappings(), interval);
  }

  private void checkTables(Run run) {
    List<String> missing = new ArrayList<>();
    try (DatabaseSession session = mirror.database().session()) {
      for (Mapping mapping : run.mappings()) {
        passes(
            "tables",
            () -> {
              TargetTable table = new TargetTable(session, mapping.table());
              table.requireFreeWorkName();
              if (table.exists()) {
                Drift.checkpointOf(mapping, table, run.checkpoint(mapping.table().name()));
                table.requireIdKey();
                table.isEmpty();
                table.design(false).statements();
              } else {
                missing.add(mapping.table().name());
              }
            });
      }
    }
    if (!missing.isEmpty()) {
      add(
          "tables",
          Level.WARNING,
          missing.size()
              + " do not exist yet, such as "
              + missing.get(0)
              + ". Create them with: sfmirror init --if-not-exists");
    }
  }

  private void estimate(List<Mapping> mappings, Duration interval) {
    Map<String, Long> rows = mirror.salesforce().recordCounts();
    double runs = perDay(interval, interval);
    double probes = 0;
    double idle = 0;
    double changes = 0;
    for (Mapping mapping : mappings) {
      ObjectSettings settings = mapping.settings();
      double own = perDay(requireNonNullElse(settings.every(), interval), interval);
      long size = rows.getOrDefault(mapping.name(), 0L);
      // Counting the rows, then reading them.
      double whole =
          1
              + (size >= settings.largeExtract() && settings.api() != Api.SOAP
                  ? BULK_JOB_CALLS + Math.ceil((double) size / BULK_PAGE)
                  : Math.ceil((double) size / SOAP_PAGE));
      probes += own / 5;
      if (mapping.tracking().filter() == null) {
        idle += own * Math.max(1, whole - 1);
      } else {
        idle +=
            whole
                * (perDay(settings.reconcile(), interval)
                    + (mapping.computedFields().isEmpty()
                        ? 0
                        : perDay(settings.formulaRefresh(), interval)));
        changes += own * (settings.where() == null ? 1 : 2);
      }
    }
    // Each run reads the clock, the object list, the commit watermark and the describes.
    idle += runs * (3 + Math.ceil(mappings.size() / 100.0) + Math.ceil(probes / runs - 1e-9));
    estimate = new Estimate(Math.round(idle), Math.round(idle + changes));
    long limit = mirror.quota().limit();
    boolean tooMany =
        limit > 0 && estimate.busy > limit - mirror.config().salesforce().apiReserve().calls(limit);
    add(
        "api",
        tooMany ? Level.WARNING : Level.OK,
        "A sync every "
            + Times.format(interval)
            + " takes about "
            + estimate.idle
            + " API calls a day when nothing changes, and "
            + estimate.busy
            + " when every object changes every time. The org allows "
            + limit
            + "."
            + (tooMany ? " Sync less often, or give slow objects their own 'every'." : ""));
  }

  private static double perDay(@Nullable Duration every, Duration interval) {
    return every == null
        ? 0
        : (double) Duration.ofDays(1).toMillis() / Math.max(every.toMillis(), interval.toMillis());
  }
}
