package io.sfmirror.preflight;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.config.Config;
import io.sfmirror.config.Config.NewObjects;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Target;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.Caller;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.objects.ConfigWarnings;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.Due;
import io.sfmirror.objects.Names;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.salesforce.Salesforce;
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
 *
 * @param target without one, the objects alone are checked
 */
public record Preflight(
    Config config,
    Salesforce salesforce,
    @Nullable Target target,
    List<? extends DescribeHooks> features) {
  private static final Logger LOG = LoggerFactory.getLogger(Preflight.class);

  /** What the command does about tables, which decides what is checked for them. */
  public enum Tables {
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
   * @param withParents whether the objects are to know what they need of their parents, which may
   *     take more describes
   * @param acceptOrg the org that may replace the one in the checkpoints
   * @param usesStoredDescribes if so, the command must probe its objects and then call {@link
   *     #withCurrentDescribes}
   */
  public record Request(
      ObjectFilter filter,
      Tables tables,
      @Nullable String acceptOrg,
      Due due,
      boolean usesStoredDescribes,
      boolean allowsMassDelete,
      boolean withParents) {
    public Request(ObjectFilter filter, Tables tables) {
      this(filter, tables, null, Due.ALWAYS, false, false, false);
    }
  }

  /** Throws for what stops the whole command. */
  public Workload run(Request request) {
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
    return request.withParents() ? withParents(workload) : workload;
  }

  /** Goes on after mistakes, so that all of them are found. */
  public Workload examine(Request request, Consumer<Failure> onWrongOrg) {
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
      describer.startFrom(this::storedDescribes, chosen, checkpoints);
    }
    ObjectChecks checks = new ObjectChecks(describer, checkpoints, features);
    checks.skipPaused(selected);
    Protections protections =
        protections(
            new OrgContext(orgObjects, configured, checkpoints, describer::find), describer, names);
    List<ReplicatedObject> described = checks.describe(chosen, orgObjects, names, protections::of);
    // A field that no chosen object has is a typo only if all objects were looked at.
    List<String> warnings =
        configWarnings(
            protections.context(),
            described,
            chosen.size() == configured.size() && checks.skippedOnly());

    List<ReplicatedObject> objects =
        checkNewTables(checks, described, request.tables(), checkpoints);

    List<String> mistakes = mistakesInList(configured, checkpoints, names, request.tables());
    mistakes.addAll(checks.mistakes());
    warnings.addAll(checks.warnings());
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
        checks.ruledOut(),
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

  public Protections protections(OrgContext context, Describer describer, Names names) {
    return new Protections(
        features, context, parents -> describeParents(parents, context.org(), describer, names));
  }

  /** False if all of them have been tried before, or cannot be described. */
  private boolean describeParents(
      Set<String> parents, List<ObjectSummary> org, Describer describer, Names names) {
    List<ConfiguredObject> missing =
        org.stream()
            .filter(
                parent ->
                    parents.contains(parent.name())
                        && parent.obstacle() == null
                        && !describer.hasTried(parent.name()))
            .map(parent -> ConfiguredObject.parent(parent, config.defaults(), names))
            .toList();
    if (!missing.isEmpty()) {
      describer.addParents(missing);
    }
    return !missing.isEmpty();
  }

  private List<String> configWarnings(
      OrgContext context, List<ReplicatedObject> described, boolean sawAll) {
    List<String> warnings = new ArrayList<>(ConfigWarnings.ofObjectList(config, context.org()));
    if (sawAll && !described.isEmpty()) {
      warnings.addAll(ConfigWarnings.unmatched(described));
    }
    features.forEach(
        feature -> warnings.addAll(feature.configWarnings(context, described, sawAll, target)));
    described.forEach(object -> warnings.addAll(ConfigWarnings.of(object, config)));
    return warnings;
  }

  private List<String> mistakesInList(
      List<ConfiguredObject> configured, Checkpoints checkpoints, Names names, Tables tables) {
    List<String> mistakes = new ArrayList<>(ObjectList.collisions(configured, names));
    features.forEach(feature -> mistakes.addAll(feature.mistakes(configured, names)));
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
  public Workload withParents(Workload workload) {
    while (true) {
      Set<String> undescribed = new HashSet<>();
      Describes noting =
          parent -> {
            ObjectDescription describe = workload.describer().find(parent);
            if (describe == null) {
              undescribed.add(parent);
            }
            return describe;
          };
      List<ReplicatedObject> objects =
          workload.objects().stream().map(object -> workload.withParents(object, noting)).toList();
      if (!describeParents(
          undescribed, workload.orgObjects(), workload.describer(), workload.names())) {
        return workload.withObjects(objects);
      }
    }
  }

  /**
   * Checks those objects again whose stored describes have turned out to be outdated, or whose
   * protection depends on one that has.
   */
  public Workload withCurrentDescribes(Workload workload, Tables tables) {
    Set<String> changed = workload.describer().replaceOutdated();
    Set<String> outdated = new HashSet<>(changed);
    workload.objects().stream()
        .filter(object -> !Collections.disjoint(object.protection().otherObjects(), changed))
        .forEach(object -> outdated.add(object.name()));
    ObjectChecks checks = new ObjectChecks(workload.describer(), workload.checkpoints(), features);
    List<ReplicatedObject> described =
        checks.describe(
            workload.chosen().stream().filter(object -> outdated.contains(object.name())).toList(),
            workload.orgObjects(),
            workload.names(),
            workload.protections()::of);
    List<ReplicatedObject> passed =
        checkNewTables(checks, described, tables, workload.checkpoints());
    if (!checks.mistakes().isEmpty()) {
      throw Failure.usage(checks.mistakes());
    }
    return withParents(workload.replacing(outdated, passed, checks.ruledOut()));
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
  private List<ReplicatedObject> checkNewTables(
      ObjectChecks checks, List<ReplicatedObject> objects, Tables tables, Checkpoints checkpoints) {
    List<ReplicatedObject> withoutTable =
        tables == Tables.TEST_ALL || tables == Tables.RECREATE
            ? objects
            : withoutTable(
                objects.stream()
                    .filter(object -> !checkpoints.readable().containsKey(object.table().name()))
                    .toList(),
                tables);
    if (tables == Tables.MUST_EXIST && config.newObjects() != NewObjects.FAIL) {
      withoutTable.stream().filter(object -> !object.named()).forEach(checks::skipForLackOfTable);
    }
    List<ReplicatedObject> readable =
        checks.sample(withoutTable.stream().filter(checks::hasPassed).toList());
    if (tables == Tables.MUST_EXIST) {
      for (ReplicatedObject object : readable) {
        // Reading by parents can be costly. If only a pattern chose it, it is skipped.
        if (object.parentFilter() != null && !object.named()) {
          checks.skipForLackOfTable(object);
        } else {
          checks.fail(object, missingTable(object));
        }
      }
    }
    return checks.passed(objects);
  }

  private List<ReplicatedObject> withoutTable(List<ReplicatedObject> candidates, Tables tables) {
    if (target == null || candidates.isEmpty()) {
      return candidates;
    }
    List<ReplicatedObject> missing = new ArrayList<>();
    try (Inspector inspector = target.inspect()) {
      inspector.readCatalog(candidates.stream().map(ReplicatedObject::table).toList());
      for (ReplicatedObject object : candidates) {
        ObjectTable table;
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
          if (tables == Tables.CREATE_MISSING) {
            table.requireFreeWorkName();
          }
        }
      }
    }
    return missing;
  }

  public static Failure missingTable(ReplicatedObject object) {
    return new Failure(
        Code.UNUSABLE_TABLE,
        "The table " + object.table().name() + " does not exist.",
        "Create it with 'sfmirror init --if-not-exists', sync with --create-missing, or set"
            + " 'newObjects: create'.");
  }
}
