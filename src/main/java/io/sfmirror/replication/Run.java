package io.sfmirror.replication;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.Config;
import io.sfmirror.database.Checkpoints;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.Names;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.text.Suggestions;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What every command that reads objects starts from: the org, its clock, the describes and the
 * checkpoints.
 */
final class Run {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);

  private final Mirror mirror;
  private final String id = UUID.randomUUID().toString();
  private final Instant startedAt = Instant.now();
  private final String orgId;
  private final Instant now;
  private final List<ObjectSummary> org;
  private final Names names;
  private final Map<String, Checkpoint> checkpoints;
  private final Map<String, Failure> unreadable;
  private final List<Selection.Item> configured;
  private final List<String> order = new ArrayList<>();
  private final List<Mapping> mappings = new ArrayList<>();
  private final List<Outcome> ruledOut = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private @Nullable Instant covered;

  /** Logs in and connects. Nothing is written. */
  Run(Mirror mirror) {
    this(mirror, true);
  }

  /** For checking the objects when the database is out of reach. */
  static Run withoutDatabase(Mirror mirror) {
    return new Run(mirror, false);
  }

  private Run(Mirror mirror, boolean database) {
    this.mirror = mirror;
    // Opening the database takes about as long as these calls.
    FutureTask<Checkpoints.All> stored =
        new FutureTask<>(
            () -> database ? readCheckpoints(mirror) : new Checkpoints.All(Map.of(), Map.of()));
    Threads.daemon("open-database", stored).start();
    try {
      Salesforce salesforce = mirror.salesforce();
      salesforce.beginRun();
      orgId = salesforce.orgId();
      now = salesforce.now();
      org = salesforce.objects();
    } catch (Failure e) {
      throw gravest(e, stored);
    }
    checkpoints = Threads.await(stored).readable();
    unreadable = Threads.await(stored).unreadable();
    names = database ? mirror.database().names() : Names.unlimited(mirror.config().target());
    configured = configured(mirror.config(), org, checkpoints, Map.of(), names);
  }

  static List<Selection.Item> configured(
      Config config,
      List<ObjectSummary> org,
      Map<String, Checkpoint> checkpoints,
      Map<String, String> otherTables,
      Names names) {
    Map<String, String> objects = new HashMap<>(otherTables);
    checkpoints.forEach((table, checkpoint) -> objects.put(table, checkpoint.object()));
    // Other configs' tables share the schema; one that a pattern of ours chose has our prefix.
    List<String> before =
        objects.entrySet().stream()
            .filter(entry -> entry.getKey().equals(names.table(entry.getValue())))
            .map(Map.Entry::getValue)
            .toList();
    return Selection.of(config, org, before);
  }

  private static Checkpoints.All readCheckpoints(Mirror mirror) {
    try (DatabaseSession session = mirror.database().session()) {
      return new Checkpoints(session).ofExistingTables();
    }
  }

  private static Failure gravest(Failure failure, Future<?> other) {
    try {
      Threads.await(other);
      return failure;
    } catch (Failure second) {
      return failure.code().and(second.code()) == failure.code() ? failure : second;
    }
  }

  /** Describes the chosen objects, and throws for mistakes in the config. */
  Run choose(Choice choice, Predicate<Selection.Item> due) {
    describe(choice, due);
    requireNoProblems();
    likelyTypos().forEach(typo -> LOG.warn("{}", typo));
    return this;
  }

  void describe(Choice choice, Predicate<Selection.Item> due) {
    if (configured.isEmpty()) {
      problems.add("The object list selects nothing. See what the org has with: sfmirror objects");
    }
    choice.requireAmong(configured.stream().map(Selection.Item::name).toList());
    problems.addAll(Selection.collisions(configured, names));
    Map<String, Selection.Item> items = new LinkedHashMap<>();
    for (Selection.Item found : configured) {
      if (choice.has(found.name()) && due.test(found)) {
        Selection.Item item =
            new Selection.Item(
                found.name(),
                found.settings(),
                found.named() || choice.names(found.name()),
                found.summary());
        order.add(item.name());
        String obstacle = item.summary() == null ? absence(item) : item.summary().obstacle();
        Failure damage = unreadable.get(item.table(names));
        if (damage != null) {
          ruledOut.add(failure(item.name(), item.table(names), item.named(), List.of(), damage));
        } else if (obstacle == null) {
          items.put(item.name(), item);
        } else {
          ruleOut(
              item.name(),
              item.table(names),
              item.named(),
              new NotReplicable(item.name(), obstacle));
        }
      }
    }
    Map<String, Failure> refusals = new HashMap<>();
    Map<String, ObjectDescription> described =
        mirror.salesforce().describe(List.copyOf(items.keySet()), refusals::put);
    for (Selection.Item item : items.values()) {
      try {
        ObjectDescription object = described.get(item.name());
        if (object == null) {
          throw requireNonNullElse(
              refusals.get(item.name()), new NotReplicable(item.name(), "it has no describe"));
        }
        mappings.add(checked(Mapping.of(object, item.settings(), item.named(), names)));
      } catch (Failure e) {
        ruleOut(item.name(), item.table(names), item.named(), e);
      }
    }
  }

  List<String> likelyTypos() {
    return Selection.likelyTypos(
        mirror.config(),
        org,
        order.size() == configured.size()
                && ruledOut.stream().allMatch(outcome -> outcome.status() == Status.SKIPPED)
            ? mappings
            : List.of());
  }

  private String absence(Selection.Item item) {
    String hint =
        Suggestions.didYouMean(item.name(), org.stream().map(ObjectSummary::name).toList()).strip();
    return "the org has no such object, or the user may not read it"
        + (hint.isEmpty() ? "" : " (" + hint + ")");
  }

  private Mapping checked(Mapping mapping) {
    if (hasSynced(mapping.table().name())) {
      // A field may be deleted after it was listed; that is drift, and gets a warning.
      return mapping;
    }
    for (String field : mapping.unknownFields()) {
      problems.add(mapping.lacks(field) + " Check the name and the user's field-level security.");
    }
    return mapping;
  }

  /**
   * A mistake about a named object that never synced stops the command; anything else stops that
   * object alone.
   */
  private void ruleOut(String name, String table, boolean named, Failure why) {
    if (named && why.code() == ExitCode.USAGE && !hasSynced(table)) {
      problems.add(why.getMessage());
    } else {
      ruledOut.add(failure(name, table, named, List.of(), why));
    }
  }

  boolean hasSynced(String table) {
    Checkpoint checkpoint = checkpoints.get(table);
    return checkpoint != null && checkpoint.position() != null;
  }

  /** Asks Salesforce for a row of each object, as only that shows whether it can be read. */
  void sample(List<Mapping> untried) {
    List<Probe> probes =
        untried.stream()
            .map(mapping -> Probe.sample(mapping.matching(mapping.table().fields())))
            .toList();
    mirror.salesforce().probe(probes, now);
    for (int i = 0; i < probes.size(); i++) {
      Mapping mapping = untried.get(i);
      Failure refusal = probes.get(i).refusal();
      if (refusal != null) {
        mappings.remove(mapping);
        ruleOut(mapping.name(), mapping.table().name(), mapping.named(), refusal);
      }
    }
  }

  void requireNoProblems() {
    if (!problems.isEmpty()) {
      throw Failure.usage(String.join("\n", problems));
    }
  }

  /** Throws if any configured table holds another org's rows, unless the user accepts this org. */
  void requireSameOrg(@Nullable String accepted) {
    if (accepted != null && !Ids.same(accepted, orgId)) {
      throw new Failure(
          ExitCode.SALESFORCE,
          "--accept-org names "
              + accepted
              + ", but the login leads to org "
              + orgId
              + ". Check the credentials and the Id.");
    }
    // Once this org is accepted, the tables of objects that it lacks keep the former one's Id.
    boolean known =
        configured.stream()
            .flatMap(item -> Stream.ofNullable(checkpoints.get(item.table(names))))
            .anyMatch(checkpoint -> checkpoint.orgId() != null && !isOtherOrg(checkpoint));
    for (Selection.Item item : configured) {
      Checkpoint checkpoint = checkpoints.get(item.table(names));
      if (accepted == null
          && checkpoint != null
          && (item.summary() != null || !known)
          && isOtherOrg(checkpoint)) {
        throw new Failure(
            ExitCode.SALESFORCE,
            "The login leads to org "
                + orgId
                + ", but "
                + item.table(names)
                + " holds the rows of org "
                + checkpoint.orgId()
                + ". Nothing was changed. If the credentials are wrong, correct them. If the"
                + " sandbox was refreshed, reload with: sfmirror sync --accept-org "
                + orgId);
      }
    }
  }

  boolean isOtherOrg(Checkpoint checkpoint) {
    return checkpoint.orgId() != null && !Ids.same(checkpoint.orgId(), orgId);
  }

  /** Must come before any query: a transaction that commits in between would never be read. */
  void readCommitWatermark() {
    List<String> logged =
        Stream.concat(
                mappings.stream()
                    .map(Mapping::object)
                    .filter(ObjectDescription::hasDeleteLog)
                    .map(ObjectDescription::name),
                org.stream()
                    .filter(object -> object.hasDeleteLog() && object.obstacle() == null)
                    .map(ObjectSummary::name))
            .distinct()
            .toList();
    covered =
        mappings.isEmpty() || logged.isEmpty()
            ? now
            : mirror.salesforce().latestDateCovered(logged, now);
    if (covered == null) {
      LOG.warn(
          "Salesforce did not say which transactions have ended, so the next run reads this window"
              + " again.");
    }
  }

  Outcome success(Mapping mapping, ExitCode code, Collection<String> warnings) {
    return new Outcome(
        mapping.name(), mapping.table().name(), Status.OK, code, redact(warnings), null);
  }

  Outcome failure(Mapping mapping, Collection<String> warnings, Throwable failure) {
    return failure(mapping.name(), mapping.table().name(), mapping.named(), warnings, failure);
  }

  private Outcome failure(
      String name, String table, boolean named, Collection<String> warnings, Throwable thrown) {
    Failure failure = Failure.of(thrown);
    if (failure instanceof SalesforceFailure refusal && refusal.obstacle() != null) {
      failure = new NotReplicable(name, refusal.obstacle());
    }
    LOG.debug("{} did not complete", name, thrown);
    if (failure instanceof NotReplicable obstacle && !named) {
      List<String> stale =
          hasSynced(table)
              ? List.of(
                  table
                      + " is no longer kept up to date. Restore the user's access, or drop the"
                      + " table.")
              : redact(warnings);
      return new Outcome(
          name,
          table,
          Status.SKIPPED,
          ExitCode.OK,
          stale,
          mirror.secrets().redact(obstacle.reason()));
    }
    ExitCode code = failure.codeForObject();
    Status status = code == ExitCode.POSTPONED ? Status.POSTPONED : Status.FAILED;
    return new Outcome(
        name, table, status, code, redact(warnings), mirror.secrets().redact(failure.getMessage()));
  }

  private List<String> redact(Collection<String> texts) {
    return texts.stream().map(mirror.secrets()::redact).toList();
  }

  /** Adds the objects that were ruled out, and restores the config's order. */
  <R extends Report> List<R> complete(List<R> reports, Function<Outcome, R> ofRuledOut) {
    return Stream.concat(reports.stream(), ruledOut.stream().map(ofRuledOut))
        .sorted(Comparator.comparingInt(report -> order.indexOf(report.outcome().name())))
        .toList();
  }

  Mirror mirror() {
    return mirror;
  }

  String id() {
    return id;
  }

  Instant startedAt() {
    return startedAt;
  }

  String orgId() {
    return orgId;
  }

  /** Salesforce's clock when the run began. */
  Instant now() {
    return now;
  }

  @Nullable Instant covered() {
    return covered;
  }

  Names names() {
    return names;
  }

  /** As of the run's start; under an object's lock, read it again. */
  @Nullable Checkpoint checkpoint(String table) {
    return checkpoints.get(table);
  }

  List<Mapping> mappings() {
    return List.copyOf(mappings);
  }

  List<Outcome> ruledOut() {
    return ruledOut;
  }

  List<String> problems() {
    return problems;
  }
}
