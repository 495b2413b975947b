package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.config.Config;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.FormulaPlanner;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.Planning;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What init, sync, verify and check do first: log in, read the checkpoints, make sure that it is
 * the right org, and describe the objects. It writes nothing.
 */
public final class Preflight {
  private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

  /** What the command does about tables, which decides what is checked for them. */
  enum Tables {
    /** An object without a table fails. */
    MUST_EXIST,
    CREATE_MISSING,
    /** Every object is tested as if its table were new. */
    TEST_ALL
  }

  /**
   * What a command asks of the preflight.
   *
   * @param acceptOrg the org that may replace the one in the checkpoints
   * @param usesStoredDescribes if so, the command must probe its objects and then call {@link
   *     #withCurrentDescribes}
   */
  record Request(
      ObjectFilter filter,
      Tables tables,
      @Nullable String acceptOrg,
      Due due,
      boolean usesStoredDescribes) {
    Request(ObjectFilter filter, Tables tables) {
      this(filter, tables, null, Due.ALWAYS, false);
    }
  }

  private final Config config;
  private final Salesforce salesforce;
  private final @Nullable Target target;

  /** Without a target, the objects alone are checked. */
  public Preflight(Config config, Salesforce salesforce, @Nullable Target target) {
    this.config = config;
    this.salesforce = salesforce;
    this.target = target;
  }

  /** Throws for what stops the whole command. */
  Workload run(Request request) {
    Workload workload =
        examine(
            request,
            wrongOrg -> {
              throw wrongOrg;
            });
    if (!workload.mistakes().isEmpty()) {
      throw Failure.usage(workload.mistakes());
    }
    workload.likelyTypos().forEach(typo -> LOG.warn("{}", typo));
    return workload;
  }

  /** Goes on after mistakes, so that all of them are found. */
  Workload examine(Request request, Consumer<Failure> onWrongOrg) {
    // Opening the database takes about as long as the calls to Salesforce, so both happen at once.
    FutureTask<Checkpoints> reading =
        new FutureTask<>(
            () ->
                config
                    .retries()
                    .run("Reading the checkpoints", Preflight::isBlocked, this::readCheckpoints));
    Threads.daemon("open-database", reading).start();
    Caller caller;
    Instant now;
    Instant localNow;
    List<ObjectSummary> orgObjects;
    try {
      salesforce.beginRun();
      caller = salesforce.caller();
      now = salesforce.now();
      localNow = Instant.now();
      orgObjects = salesforce.objects();
    } catch (Failure e) {
      throw moreSerious(e, reading);
    }
    Checkpoints checkpoints = Threads.await(reading);
    Names names = target == null ? Names.unlimited(config.target()) : target.names();

    List<ConfiguredObject> configured =
        ObjectList.resolve(config, orgObjects, checkpoints.objectsByTable(), names);
    SameOrg.check(caller.orgId(), request.acceptOrg(), configured, checkpoints.readable())
        .ifPresent(onWrongOrg);
    request.filter().requireAmong(configured.stream().map(ConfiguredObject::name).toList());
    List<ConfiguredObject> chosen =
        configured.stream()
            .filter(
                object ->
                    request.filter().has(object.name())
                        && isDue(object, request.due(), checkpoints, now))
            .map(object -> request.filter().hasByName(object.name()) ? object.asNamed() : object)
            .toList();

    Describer describer = new Describer(salesforce, caller, now);
    if (request.usesStoredDescribes()) {
      describer.startFrom(storedDescribes(chosen), chosen, checkpoints);
    }
    Screening screening = new Screening(describer, checkpoints);
    List<ReplicatedObject> described = screening.describe(chosen, orgObjects, names);
    // A field that no chosen object has is a typo only if all objects were looked at.
    boolean sawAll = chosen.size() == configured.size() && screening.skippedOnly();
    List<String> typos = ObjectList.likelyTypos(config, orgObjects, sawAll ? described : List.of());
    List<ReplicatedObject> objects =
        screenNewTables(screening, described, request.tables(), checkpoints);

    List<String> mistakes = new ArrayList<>(ObjectList.collisions(configured, names));
    if (configured.isEmpty()) {
      mistakes.add("The object list selects nothing. See what the org has with: sfmirror objects");
    }
    mistakes.addAll(screening.mistakes());
    return new Workload(
        caller.orgId(),
        now,
        localNow,
        names,
        orgObjects,
        checkpoints,
        chosen,
        describer,
        objects,
        screening.ruledOut(),
        mistakes,
        typos,
        new Outage());
  }

  private Map<String, StoredDescribe> storedDescribes(List<ConfiguredObject> objects) {
    try (Inspector inspector = requireNonNull(target).inspect()) {
      return inspector.describes(objects.stream().map(ConfiguredObject::table).toList());
    } catch (Failure e) {
      LOG.warn("The stored describes cannot be read, so all are fetched. {}", e.getMessage());
      return Map.of();
    }
  }

  /**
   * Works out what the objects' formulas read. Which parents have to be described for that shows
   * only level by level, as a parent's formula may read another.
   */
  Workload withFormulaInputs(Workload workload, boolean usesStoredDescribes) {
    Describer describer = workload.describer();
    while (true) {
      Set<String> needed = new HashSet<>();
      List<ReplicatedObject> objects =
          workload.objects().stream()
              .map(
                  object ->
                      object.withFormulaInputs(
                          parent -> {
                            needed.add(parent);
                            return describer.find(parent);
                          }))
              .toList();
      List<ConfiguredObject> parents =
          workload.orgObjects().stream()
              .filter(
                  parent ->
                      needed.contains(parent.name())
                          && parent.obstacle() == null
                          && !describer.knows(parent.name()))
              .map(parent -> ConfiguredObject.parent(parent, config.defaults(), workload.names()))
              .toList();
      if (parents.isEmpty()) {
        return workload.withObjects(objects);
      }
      describer.addParents(parents, usesStoredDescribes ? storedDescribes(parents) : Map.of());
    }
  }

  /** Screens those objects again whose stored describes have turned out to be outdated. */
  Workload withCurrentDescribes(Workload workload, Tables tables) {
    Set<String> outdated = workload.describer().replaceOutdated();
    Screening screening = new Screening(workload.describer(), workload.checkpoints());
    List<ReplicatedObject> described =
        screening.describe(
            workload.chosen().stream().filter(object -> outdated.contains(object.name())).toList(),
            workload.orgObjects(),
            workload.names());
    List<ReplicatedObject> passed =
        screenNewTables(screening, described, tables, workload.checkpoints());
    return workload.replacing(outdated, passed, screening.ruledOut());
  }

  /**
   * A database that cannot be reached at the start is not waited for, as its address is more likely
   * wrong.
   */
  private static boolean isBlocked(Failure failure) {
    return failure.isTransient() && failure.scope() == Failure.Scope.REQUEST;
  }

  private Checkpoints readCheckpoints() {
    if (target == null) {
      return Checkpoints.NONE;
    }
    try (Inspector inspector = target.inspect()) {
      return inspector.checkpoints();
    }
  }

  private static Failure moreSerious(Failure failure, Future<?> other) {
    try {
      Threads.await(other);
      return failure;
    } catch (Failure second) {
      return second.code().compareTo(failure.code()) < 0 ? second : failure;
    }
  }

  private static boolean isDue(
      ConfiguredObject object, Due due, Checkpoints checkpoints, Instant now) {
    Position last = checkpoints.position(object.table());
    return due.test(
        object.name(), checkpoints.interval(object), last == null ? null : last.runStart(), now);
  }

  /**
   * Before an object gets a table, a query shows whether it can be read at all. Returns the objects
   * that are left.
   */
  private List<ReplicatedObject> screenNewTables(
      Screening screening, List<ReplicatedObject> objects, Tables tables, Checkpoints checkpoints) {
    List<ReplicatedObject> withoutTable =
        tables == Tables.TEST_ALL
            ? objects
            : withoutTable(
                objects.stream()
                    .filter(object -> !checkpoints.readable().containsKey(object.table().name()))
                    .toList(),
                tables);
    List<ReplicatedObject> readable = screening.sample(withoutTable);
    if (tables == Tables.MUST_EXIST) {
      readable.forEach(object -> screening.fail(object, Planning.missingTable(object)));
    }
    return objects.stream().filter(screening::hasPassed).toList();
  }

  private List<ReplicatedObject> withoutTable(List<ReplicatedObject> candidates, Tables tables) {
    if (target == null || candidates.isEmpty()) {
      return candidates;
    }
    List<ReplicatedObject> missing = new ArrayList<>();
    try (Inspector inspector = target.inspect()) {
      inspector.readCatalog(candidates.stream().map(ReplicatedObject::table).toList());
      for (ReplicatedObject object : candidates) {
        ReadOnlyTable table;
        try {
          table = inspector.table(object.table());
        } catch (Failure e) {
          LOG.debug(
              "{}: its table cannot be inspected; the error is reported when its turn comes",
              object.name(),
              e);
          continue;
        }
        if (!table.exists()) {
          missing.add(object);
        }
        if (!table.exists() && tables == Tables.CREATE_MISSING) {
          table.requireFreeWorkName();
        }
      }
    }
    return missing;
  }

  /**
   * Reads how far the org's transactions have ended. A sync calls this before its first query;
   * {@link OrgFacts} says why.
   */
  OrgFacts orgFacts(Workload workload) {
    // The answer is the same for the whole org, and any object with a delete log can give it.
    List<String> logged =
        Stream.concat(
                workload.objects().stream()
                    .filter(object -> object.describe().hasDeleteLog())
                    .map(ReplicatedObject::name),
                workload.orgObjects().stream()
                    .filter(object -> object.hasDeleteLog() && object.obstacle() == null)
                    .map(ObjectSummary::name))
            .distinct()
            .toList();
    Instant covered =
        !workload.mayHaveObjects() || logged.isEmpty()
            ? workload.now()
            : salesforce.latestDateCovered(logged, earliestSettledTime(workload), workload.now());
    if (covered == null) {
      LOG.warn(
          "Salesforce did not say which transactions have ended, so the next run reads this window"
              + " again.");
    }
    OrgFacts org = new OrgFacts(workload.orgId(), workload.now(), covered, workload.localNow());
    boolean needsZone =
        workload.objects().stream()
            .anyMatch(
                object ->
                    FormulaPlanner.needsUserZone(
                        object,
                        workload.checkpoints().position(object.table().name()),
                        workload.now()));
    return needsZone ? org.withUserZone(salesforce.userZone()) : org;
  }

  /** For a table that has none yet, a transaction is taken to stay open for a day at most. */
  private static Instant earliestSettledTime(Workload workload) {
    Instant dayAgo = workload.now().minus(Duration.ofDays(1));
    Checkpoints checkpoints = workload.checkpoints();
    return Stream.concat(
            workload.chosen().stream()
                .flatMap(object -> Stream.ofNullable(checkpoints.position(object.table())))
                .map(Position::deletesFrom),
            workload.objects().stream()
                .filter(object -> !checkpoints.hasSynced(object.table().name()))
                .map(workload::checkpoint)
                .map(
                    first ->
                        first == null || first.loading() == null
                            ? dayAgo
                            : first.loading().position().deletesFrom()))
        .min(Comparator.naturalOrder())
        .orElse(dayAgo);
  }
}
