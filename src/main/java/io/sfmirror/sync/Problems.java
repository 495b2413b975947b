package io.sfmirror.sync;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.database.ProblemList;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Opens and closes one table's problems. It writes only what has changed. */
public final class Problems {
  // These kinds describe a state that lasts, so the first run after an upgrade finds old ones.
  private static final Set<ProblemKind> ACCEPTED_AT_UPGRADE =
      Set.of(
          ProblemKind.STALE_COLUMN,
          ProblemKind.SHORT_READ,
          ProblemKind.DIFFERS,
          ProblemKind.MASKED_FIELD,
          ProblemKind.HIDDEN_OBJECT);

  private final ProblemList stored;
  private final ObjectSettings settings;
  private final boolean isUpgrade;
  private final Map<ProblemKind, Problem> saved = new EnumMap<>(ProblemKind.class);

  /**
   * With {@code isUpgrade}, problems that the table may have had before the upgrade count as
   * accepted.
   */
  public Problems(ProblemList stored, ObjectSettings settings, boolean isUpgrade) {
    this.stored = stored;
    this.settings = settings;
    this.isUpgrade = isUpgrade;
    stored.saved().forEach(problem -> saved.put(problem.kind(), problem));
  }

  public Optional<Problem> find(ProblemKind kind) {
    return Optional.ofNullable(saved.get(kind));
  }

  public List<Problem> all() {
    return List.copyOf(saved.values());
  }

  public boolean has(ProblemKind kind) {
    return saved.containsKey(kind);
  }

  boolean isAccepted(ProblemKind kind) {
    return find(kind).filter(settings::accepts).isPresent();
  }

  /** The problem as it would be stored, with the age and the acceptance that it has so far. */
  Problem asStored(Problem found) {
    return found.continuing(saved.get(found.kind()));
  }

  /** Opens the problem, or brings it up to date. */
  public Problem raise(Problem found) {
    Problem problem = asStored(found);
    if (isUpgrade && ACCEPTED_AT_UPGRADE.contains(problem.kind()) && !problem.isAccepted()) {
      // The acceptance comes first, so that no check sees the problem open in between.
      stored.accept(problem, ProblemList.AcceptedBy.UPGRADE);
      problem = problem.asAccepted();
    }
    if (!problem.equals(saved.get(problem.kind()))) {
      stored.save(problem);
      saved.put(problem.kind(), problem);
    }
    return problem;
  }

  /** Raises the problem, and returns whether the change that it is about has to wait. */
  public boolean raiseAndCheckHeld(Problem found) {
    return !raise(found).isAccepted();
  }

  public void close(ProblemKind... kinds) {
    for (ProblemKind kind : kinds) {
      if (saved.remove(kind) != null) {
        stored.remove(kind);
      }
    }
  }

  void closeIf(ProblemKind kind, Predicate<Problem> isOver) {
    find(kind).filter(isOver).ifPresent(problem -> close(kind));
  }

  /** Raises the problem, or without one closes that of its kind. */
  public void set(ProblemKind kind, Optional<Problem> found) {
    found.ifPresentOrElse(this::raise, () -> close(kind));
  }

  /**
   * For a table that is created anew. Holds stay, as they may be about its versions or its files,
   * and close by themselves otherwise.
   */
  public void closeAllButHolds() {
    all().stream()
        .map(Problem::kind)
        .filter(kind -> kind.group() != ProblemKind.Group.HOLD)
        .forEach(this::close);
  }

  /** The end of a remedy, for a problem that only reports. */
  static String orAccept(ProblemKind kind, String object) {
    return " To live with it, run: " + kind.acceptCommand(object);
  }
}
