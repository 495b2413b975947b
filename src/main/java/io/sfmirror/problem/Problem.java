package io.sfmirror.problem;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Something that is wrong with a table, or a change to it that is held. A table has at most one of
 * each kind.
 *
 * @param id stays the same until the problem closes, so that an acceptance covers no later one
 * @param message what is wrong, and the remedy
 * @param cause what set it off, such as the fingerprint of a new key. Another cause makes it
 *     another problem.
 * @param since by this machine's clock
 * @param accepted what it concerned when it was last accepted; null if it never was
 */
public record Problem(
    String id,
    ProblemKind kind,
    String message,
    String cause,
    Extent extent,
    Instant since,
    @Nullable Extent accepted) {

  /**
   * The rows, columns or files that a problem concerns.
   *
   * @param items their Ids or names, as far as they are known, and no more than {@link #MOST_ITEMS}
   */
  public record Extent(long size, List<String> items) {
    public static final int MOST_ITEMS = 20_000;

    /** For a problem of the table as a whole. */
    public static final Extent WHOLE = new Extent(1, List.of());

    public Extent {
      items = items.stream().distinct().sorted().limit(MOST_ITEMS).toList();
    }

    public static Extent of(Collection<String> items) {
      return new Extent(items.size(), List.copyOf(items));
    }

    public boolean namesAll() {
      return items.size() >= size;
    }

    /**
     * How much of this the other lacks. Unless both name all that they concern, only their sizes
     * tell.
     */
    public long beyond(Extent other) {
      Set<String> known = Set.copyOf(other.items);
      return namesAll() && other.namesAll()
          ? items.stream().filter(item -> !known.contains(item)).count()
          : Math.max(0, size - other.size);
    }
  }

  /** One that has just been found. */
  public static Problem of(ProblemKind kind, Extent extent, String message) {
    return new Problem(
        UUID.randomUUID().toString(),
        kind,
        message,
        "",
        extent,
        Instant.now().truncatedTo(ChronoUnit.SECONDS),
        null);
  }

  public Problem causedBy(String what) {
    return new Problem(id, kind, message, what, extent, since, accepted);
  }

  /** If the stored problem is the same one, this takes over its age and its acceptance. */
  public Problem continuing(@Nullable Problem stored) {
    return stored == null || stored.kind != kind || !stored.cause.equals(cause)
        ? this
        : new Problem(stored.id, kind, message, cause, extent, stored.since, stored.accepted);
  }

  public Problem asAccepted() {
    return new Problem(id, kind, message, cause, extent, since, extent);
  }

  /** How many of its rows, columns or files no acceptance covers. */
  public long unaccepted() {
    return accepted == null ? extent.size : extent.beyond(accepted);
  }

  public boolean isAccepted() {
    return accepted != null && unaccepted() == 0;
  }

  public static Optional<Problem> find(ProblemKind kind, List<Problem> problems) {
    return problems.stream().filter(problem -> problem.kind == kind).findFirst();
  }

  @Override
  public String toString() {
    return kind + ": " + message;
  }
}
