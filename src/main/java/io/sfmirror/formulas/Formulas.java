package io.sfmirror.formulas;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Position;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.database.Target;
import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.formulas.FormulaInputs.ParentLink;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Facts;
import io.sfmirror.plan.Read;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.Window;
import io.sfmirror.preflight.Workload;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.LogContext;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports.ParentReads;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.RunProbes;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The periodic refresh reads the computed fields of all rows again. Between two of those, this
 * follows what formulas read: their parents, the date, and their own text.
 */
public final class Formulas implements Feature {
  // A user who owns most rows may get a new stamp every few minutes, with no value changing.
  private static final Duration BETWEEN_MASS_REFRESHES = Duration.ofHours(1);

  private static final Logger LOG = LoggerFactory.getLogger(Formulas.class);

  @Override
  public List<CheckpointSection.Type> sections() {
    return List.of(new CheckpointSection.Type(FormulaState.class));
  }

  /** An object that is read whole, or whose formulas are never refreshed, needs none. */
  @Override
  public ReplicatedObject withParents(ReplicatedObject object, Describes describes) {
    if (object.settings().formulaRefresh() == null || object.changeFields().watermark() == null) {
      return object;
    }
    FormulaInputs inputs = FormulaInputs.of(object.describe(), object.fields(), describes);
    return object.withDetail(inputs, inputs.links().stream().map(ParentLink::lookup).toList());
  }

  /** None if the formulas read no parent, or the run reads all of the table's rows anyway. */
  @Override
  public List<Read> reads(Facts facts, Window window) {
    Position last = facts.last();
    if (last == null
        || window.start() == null
        || facts.table().isEmpty()
        || Parent.allOf(facts.object()).isEmpty()) {
      return List.of();
    }
    FormulaState state = stateOf(facts);
    return List.of(
        new ChangedParents(
            state == null ? last.deletesFrom() : state.parentsFrom(),
            facts.lastStartOf(Upkeep.Kind.FORMULA_REFRESH),
            mayRefreshAll(facts)));
  }

  private static boolean mayRefreshAll(Facts facts) {
    Instant last = massRefreshAt(facts);
    return last == null || !last.plus(BETWEEN_MASS_REFRESHES).isAfter(facts.org().now());
  }

  private static @Nullable Instant massRefreshAt(Facts facts) {
    FormulaState state = stateOf(facts);
    return state == null ? null : state.massRefreshAt();
  }

  /** An edit to a formula also changes those that use it, in this object or in its children. */
  @Override
  public boolean outdatesFormulas(Facts facts) {
    FormulaState before = stateOf(facts);
    String hash = FormulaInputs.of(facts.object()).hash();
    return before != null && hash != null && !hash.equals(before.hash());
  }

  /** Whether TODAY() has changed since the last refresh began. */
  @Override
  public boolean makesRefreshDue(Facts facts) {
    ZoneId zone = userZone(facts);
    Instant refreshed = facts.lastStartOf(Upkeep.Kind.FORMULA_REFRESH);
    return zone != null && refreshed != null && isLaterDay(facts.org().now(), refreshed, zone);
  }

  /** The checkpoint keeps the zone, so it costs a call only in the first run of each day. */
  @Override
  public boolean needsUserZone(ReplicatedObject object, @Nullable Position last, Instant now) {
    FormulaState state = stateIn(last);
    ZoneId known = state == null ? null : state.userZone();
    return FormulaInputs.of(object).readsToday()
        && (last == null || known == null || isLaterDay(now, last.runStart(), known));
  }

  private static boolean isLaterDay(Instant time, Instant than, ZoneId zone) {
    return LocalDate.ofInstant(time, zone).isAfter(LocalDate.ofInstant(than, zone));
  }

  private static @Nullable ZoneId userZone(Facts facts) {
    if (!FormulaInputs.of(facts.object()).readsToday()) {
      return null;
    }
    FormulaState before = stateOf(facts);
    return facts.org().userZone() != null || before == null
        ? facts.org().userZone()
        : before.userZone();
  }

  private static @Nullable FormulaState stateIn(@Nullable Position position) {
    return position == null ? null : position.sections().find(FormulaState.class).orElse(null);
  }

  /** If Salesforce's clock has gone back, it is rewound along with the position. */
  private static @Nullable FormulaState stateOf(Facts facts) {
    Position last = facts.last();
    FormulaState state = stateIn(last);
    return last != null && state != null && facts.clockWentBack()
        ? state.rewoundTo(last.runStart())
        : state;
  }

  /** Parents commit late like any row, so they share the run's settled time. */
  @Override
  public Optional<CheckpointSection> positionAfter(SyncPlan plan, Instant settled) {
    String hash = FormulaInputs.of(plan.object()).hash();
    Instant parentsFrom =
        plan.find(ChangedParents.class)
            .filter(read -> plan.had(SyncPlan.Shortfall.LEFT_TO_NEXT_RUN))
            .map(ChangedParents::since)
            .orElse(settled);
    Instant massRefreshAt =
        plan.had(SyncPlan.Shortfall.REFRESH_INSTEAD)
            ? plan.facts().org().now()
            : massRefreshAt(plan.facts());
    return hash == null
        ? Optional.empty()
        : Optional.of(new FormulaState(parentsFrom, hash, userZone(plan.facts()), massRefreshAt));
  }

  @Override
  public void addProbes(List<SyncPlan> plans, RunProbes probes) {
    new ParentChanges(probes).addProbes(plans);
    // A load probes no parent. If it was interrupted, a parent's formula may have changed since its
    // first rows were read.
    plans.stream()
        .filter(plan -> plan.checkpoint().loading() != null)
        .flatMap(plan -> FormulaInputs.of(plan.object()).allLinks().stream())
        .forEach(link -> probes.checkDescribeOf(link.parent().name()));
  }

  @Override
  public Map<String, Failure> beforeSync(Workload workload, Target target) {
    // It only warns. Once the parent is described, the formulas' hash changes, and a refresh
    // follows.
    for (ReplicatedObject object : workload.objects()) {
      for (String parent : FormulaInputs.of(object).undescribedParents()) {
        Failure why = workload.describer().refusalOf(parent);
        if (why != null) {
          LogContext.log(
              List.of(object.name()),
              () ->
                  LOG.warn(
                      "{}: its formulas do not follow {} while that has no describe. {}",
                      object.name(),
                      parent,
                      why.getMessage()));
        }
      }
    }
    return Map.of();
  }

  @Override
  public Checkpoint afterChanges(LockedObject locked, SyncPlan plan, Checkpoint committed) {
    if (!plan.had(SyncPlan.Shortfall.LEFT_TO_NEXT_RUN)) {
      locked.problems().close(ProblemKind.STALE_FORMULAS);
    }
    return committed;
  }

  @Override
  public Optional<ParentReads> parentReadsOf(ReplicatedObject object) {
    FormulaInputs inputs = FormulaInputs.of(object);
    return Optional.of(
        new ParentReads(
            Parent.allOf(object).stream().map(Parent::name).toList(),
            inputs.allLinks().size(),
            inputs.readsToday()));
  }

  @Override
  public List<String> refreshCauses(ReplicatedObject object, FieldDescription field) {
    // Without the parents' describes, each lookup that the formula reads through shows as
    // undescribed.
    FormulaInputs inputs = FormulaInputs.of(object.describe(), List.of(field), parent -> null);
    List<String> causes = new ArrayList<>();
    if (!inputs.undescribedParents().isEmpty()) {
      causes.add("parents");
    }
    if (inputs.readsToday()) {
      causes.add("midnight");
    }
    return causes;
  }
}
