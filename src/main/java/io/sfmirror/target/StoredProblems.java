package io.sfmirror.target;

import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import java.util.List;

/**
 * One table's problems. They need no lock, so that they can be accepted while a run holds the
 * table. Each change is durable at once.
 */
public interface StoredProblems {
  /** Who accepted a problem, in the words that are stored. */
  enum AcceptedBy {
    COMMAND("command"),
    UPGRADE("upgrade");

    private final String stored;

    AcceptedBy(String stored) {
      this.stored = stored;
    }

    public String stored() {
      return stored;
    }
  }

  /** Those that have been saved. */
  List<Problem> saved();

  /**
   * The list that every check reads: the saved problems, and those that follow from the table's
   * rejects, failed files and failed upkeep. It saves the latter, so that they keep their age.
   */
  List<Problem> review();

  /** In place of any other of its kind. */
  void save(Problem problem);

  void remove(ProblemKind kind);

  /** Records that it is accepted at the extent that it has here. */
  void accept(Problem problem, AcceptedBy by);
}
