package io.sfmirror.problem;

import static java.util.stream.Collectors.joining;

import java.util.Optional;
import java.util.stream.Stream;

/** What can be wrong with a table. The names are stored, and users' programs go by them. */
public enum ProblemKind {
  STALE_COLUMN("stale-column", Group.REPORT),
  SHORT_READ("short-read", Group.REPORT),
  DIFFERS("differs", Group.REPORT),
  MASKED_FIELD("masked-field", Group.REPORT),
  HIDDEN_OBJECT("hidden-object", Group.REPORT),
  WINDOW_GAP("window-gap", Group.REPORT),
  STALE_FORMULAS("stale-formulas", Group.REPORT),
  FORMER_ORG("former-org", Group.REPORT),

  REJECTED_ROWS("rejected-rows", Group.FAILURE),
  FAILED_FILES("failed-files", Group.FAILURE),
  FAILED_UPKEEP("failed-upkeep", Group.FAILURE),

  NEW_FILTER("new-filter", Group.HOLD),
  MASS_DELETE("mass-delete", Group.HOLD),
  KEPT_ROWS("kept-rows", Group.HOLD),
  UNLISTED_PARENT("unlisted-parent", Group.HOLD),
  NEW_HASH_KEY("new-hash-key", Group.HOLD),
  LIFTED_PROTECTION("lifted-protection", Group.HOLD),
  NEW_FIELD("new-field", Group.HOLD),
  DERIVED_VALUES("derived-values", Group.HOLD),
  SHORTER_HISTORY("shorter-history", Group.HOLD),
  ORPHAN_FILES("orphan-files", Group.HOLD),

  UNUSABLE_FOLDER("unusable-folder", Group.REFUSAL);

  /** What accepting a problem does. */
  public enum Group {
    /** It only ends the alarm. The config can accept these in advance. */
    REPORT,
    /** It ends the alarm, and the work is still tried again. */
    FAILURE,
    /** It lets a change go ahead that destroys or exposes data. */
    HOLD,
    /** It cannot be accepted. */
    REFUSAL
  }

  private final String spelling;
  private final Group group;

  ProblemKind(String spelling, Group group) {
    this.spelling = spelling;
    this.group = group;
  }

  public Group group() {
    return group;
  }

  public static Optional<ProblemKind> find(String name) {
    return Stream.of(values())
        .filter(kind -> kind.spelling.equalsIgnoreCase(name.replace('_', '-')))
        .findFirst();
  }

  /** For a name that a user typed. Throws IllegalArgumentException if no kind has it. */
  public static ProblemKind parse(String name) {
    String kinds = Stream.of(values()).map(ProblemKind::toString).collect(joining(", "));
    return find(name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "'" + name + "' is no kind of problem; the kinds are " + kinds));
  }

  /** The command that accepts a problem of this kind, for the remedy in its message. */
  public String acceptCommand(String object) {
    return "sfmirror accept " + object + " --kind " + spelling;
  }

  @Override
  public String toString() {
    return spelling;
  }
}
