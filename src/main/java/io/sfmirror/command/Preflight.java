package io.sfmirror.command;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.config.Config;
import io.sfmirror.config.NewObjects;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfigWarnings;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.OrgFacts;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.sync.DataPolicy;
import io.sfmirror.sync.DataPolicy.OrgContext;
import io.sfmirror.sync.Planning;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import io.sfmirror.threads.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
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
    TEST_ALL,
    /** The same, and the tables may have been made under another {@code identifierCase}. */
    RECREATE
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
      boolean usesStoredDescribes,
      boolean allowsMassDelete) {
    Request(ObjectFilter filter, Tables tables) {
      this(filter, tables, null, Due.ALWAYS, false, false);
    }
  }

  private final Config config;
  private final Salesforce salesforce;
  private final @Nullable Target target;
  private final DataPolicy policy;

  /** Without a target, the objects alone are checked. */
  public Preflight(
      Config config, Salesforce salesforce, @Nullable Target target, DataPolicy policy) {
    this.policy = policy;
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
    workload.warnings().forEach(warning -> LOG.warn("{}", warning));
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

    List<ConfiguredObject> configured = configured(orgObjects, checkpoints, names, request);
    SameOrg.check(caller.orgId(), request.acceptOrg(), configured, checkpoints.readable())
        .ifPresent(onWrongOrg);

    List<ConfiguredObject> selected = selectedBy(request.filter(), configured);
    List<ConfiguredObject> chosen = dueAmong(selected, request.due(), checkpoints, now);

    Describer describer = new Describer(salesforce, caller, now);
    if (request.usesStoredDescribes()) {
      describer.startFrom(storedDescribes(chosen), chosen, checkpoints);
    }
    Screening screening = new Screening(describer, checkpoints);
    screening.skipPaused(selected);
    Protections protections =
        protections(
            new OrgContext(orgObjects, configured, checkpoints, describer::find),
            describer,
            names,
            request.usesStoredDescribes());
    List<ReplicatedObject> described =
        screening.describe(chosen, orgObjects, names, protections::of);
    // A field that no chosen object has is a typo only if all objects were looked at.
    List<String> warnings =
        configWarnings(
            protections.context(),
            described,
            chosen.size() == configured.size() && screening.skippedOnly());

    List<ReplicatedObject> objects =
        screenNewTables(screening, described, request.tables(), checkpoints);

    List<String> mistakes = mistakesInList(configured, checkpoints, names, request.tables());
    mistakes.addAll(screening.mistakes());
    warnings.addAll(screening.warnings());
    return new Workload(
        caller.orgId(),
        now,
        localNow,
        names,
        orgObjects,
        checkpoints,
        selected,
        chosen,
        replicatedWithDeleteLog(configured, objects, checkpoints),
        describer,
        protections,
        objects,
        screening.ruledOut(),
        mistakes,
        warnings,
        new Outage());
  }

  /** The config's objects, less any change of their settings that is held. */
  private List<ConfiguredObject> configured(
      List<ObjectSummary> org, Checkpoints checkpoints, Names names, Request request) {
    return ObjectList.resolve(config, org, checkpoints.objectsByTable(), names).stream()
        .map(
            object ->
                request.allowsMassDelete()
                    ? object
                    : object.keepingIgnoredDeletes(
                        checkpoints.position(object.table()),
                        checkpoints.problemsOf(object.table())))
        .toList();
  }

  private static Set<String> replicatedWithDeleteLog(
      List<ConfiguredObject> configured,
      List<ReplicatedObject> inThisRun,
      Checkpoints checkpoints) {
    Set<String> names = inThisRun.stream().map(ReplicatedObject::name).collect(toSet());
    return configured.stream()
        .filter(object -> names.contains(object.name()) || checkpoints.hasSynced(object.table()))
        .flatMap(object -> Stream.ofNullable(object.summary()))
        .filter(ObjectSummary::hasDeleteLog)
        .map(ObjectSummary::name)
        .collect(toSet());
  }

  private static List<ConfiguredObject> selectedBy(
      ObjectFilter filter, List<ConfiguredObject> configured) {
    filter.requireAmong(configured.stream().map(ConfiguredObject::name).toList());
    return configured.stream()
        .filter(object -> filter.has(object.name()))
        .map(object -> filter.hasByName(object.name()) ? object.asNamed() : object)
        .toList();
  }

  Protections protections(
      OrgContext context, Describer describer, Names names, boolean usesStoredDescribes) {
    return new Protections(
        policy,
        context,
        parents -> describeParents(parents, context.org(), describer, names, usesStoredDescribes));
  }

  /** False if all of them have been tried before, or cannot be described. */
  private boolean describeParents(
      Set<String> parents,
      List<ObjectSummary> org,
      Describer describer,
      Names names,
      boolean usesStoredDescribes) {
    List<ConfiguredObject> untried =
        org.stream()
            .filter(
                parent ->
                    parents.contains(parent.name())
                        && parent.obstacle() == null
                        && !describer.hasTried(parent.name()))
            .map(parent -> ConfiguredObject.parent(parent, config.defaults(), names))
            .toList();
    if (!untried.isEmpty()) {
      describer.addParents(untried, usesStoredDescribes ? storedDescribes(untried) : Map.of());
    }
    return !untried.isEmpty();
  }

  private List<String> configWarnings(
      OrgContext context, List<ReplicatedObject> described, boolean sawAll) {
    List<String> warnings = new ArrayList<>(ConfigWarnings.ofObjectList(config, context.org()));
    if (sawAll && !described.isEmpty()) {
      warnings.addAll(ConfigWarnings.unmatched(described));
    }
    warnings.addAll(policy.warnings(context, described, sawAll));
    described.forEach(object -> warnings.addAll(ConfigWarnings.of(object, config)));
    return warnings;
  }

  private static List<String> mistakesInList(
      List<ConfiguredObject> configured, Checkpoints checkpoints, Names names, Tables tables) {
    List<String> mistakes = new ArrayList<>(ObjectList.collisions(configured, names));
    if (configured.isEmpty()) {
      mistakes.add("The object list selects nothing. See what the org has with: sfmirror objects");
    }
    if (tables != Tables.RECREATE) {
      ObjectList.changedCase(configured, checkpoints.objectsByTable(), names)
          .ifPresent(mistakes::add);
    }
    return mistakes;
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
   * Works out on which parents the objects' lookups and formulas depend. Which parents have to be
   * described for that shows only level by level, as a parent's formula may read another.
   */
  Workload withParents(Workload workload, boolean usesStoredDescribes) {
    while (true) {
      List<ReplicatedObject> objects =
          workload.objects().stream().map(workload::withParents).toList();
      Set<String> undescribed =
          objects.stream()
              .flatMap(object -> object.formulaInputs().undescribedParents().stream())
              .collect(toSet());
      if (!describeParents(
          undescribed,
          workload.orgObjects(),
          workload.describer(),
          workload.names(),
          usesStoredDescribes)) {
        return workload.withObjects(objects);
      }
    }
  }

  /**
   * Screens those objects again whose stored describes have turned out to be outdated, or whose
   * protection depends on one that has.
   */
  Workload withCurrentDescribes(Workload workload, Tables tables) {
    Set<String> changed = workload.describer().replaceOutdated();
    Set<String> outdated = new HashSet<>(changed);
    workload.objects().stream()
        .filter(object -> !Collections.disjoint(object.protection().otherObjects(), changed))
        .forEach(object -> outdated.add(object.name()));
    Screening screening = new Screening(workload.describer(), workload.checkpoints());
    List<ReplicatedObject> described =
        screening.describe(
            workload.chosen().stream().filter(object -> outdated.contains(object.name())).toList(),
            workload.orgObjects(),
            workload.names(),
            protections(
                    workload.protections().context(),
                    workload.describer(),
                    workload.names(),
                    /* usesStoredDescribes= */ false)
                ::of);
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

  private static List<ConfiguredObject> dueAmong(
      List<ConfiguredObject> objects, Due due, Checkpoints checkpoints, Instant now) {
    return objects.stream()
        .filter(object -> object.settings().enabled() && isDue(object, due, checkpoints, now))
        .toList();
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
        tables == Tables.TEST_ALL || tables == Tables.RECREATE
            ? objects
            : withoutTable(
                objects.stream()
                    .filter(object -> !checkpoints.readable().containsKey(object.table().name()))
                    .toList(),
                tables);
    if (tables == Tables.MUST_EXIST && config.newObjects() != NewObjects.FAIL) {
      withoutTable.stream()
          .filter(object -> !object.named())
          .forEach(screening::skipForLackOfTable);
    }
    List<ReplicatedObject> readable =
        screening.sample(withoutTable.stream().filter(screening::hasPassed).toList());
    if (tables == Tables.MUST_EXIST) {
      for (ReplicatedObject object : readable) {
        // Reading by parents can be costly. If only a pattern chose it, it is skipped.
        if (object.parentFilter() != null && !object.named()) {
          screening.skipForLackOfTable(object);
        } else {
          screening.fail(object, Planning.missingTable(object));
        }
      }
    }
    return screening.passed(objects);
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

  /** A sync calls this before its first query; {@link OrgFacts} says why. */
  OrgFacts orgFacts(Workload workload) {
    return new OrgFactsReader(salesforce, workload).read();
  }
}
